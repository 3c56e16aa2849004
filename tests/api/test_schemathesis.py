import os
import subprocess
import sys

# Requests that fit the schema can still be refused (an unknown locomotive), so acceptance is not
# checked. Everything that the schema promises about answers is.
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance,ignored_auth"
)


def test_generated_requests_get_only_documented_answers(
    live_server, paper, admin, api_of, tmp_path
):
    caller = api_of(admin)
    caller.post("/orders", request_id="d", locomotive="DF4B-1001", description="Leak")
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run"),
            f"{live_server.url}/api/v1/openapi.json",
            *("--header", f"Authorization: Bearer {caller.secret}"),
            *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--seed", "1"),
            *("--max-examples", os.environ.get("API_EXAMPLES", "10")),
            *("--suppress-health-check", "all", "--request-timeout", "120"),
        ],
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "passed" in run.stdout
