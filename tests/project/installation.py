"""A real installation in a folder, run through its command, and people who visit it over HTTP.

Tests, the install check and the load benchmarks share these. Nothing here needs Django.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "turntable-shed-9"
PATIENCE_SECONDS = 900


class Installation:
    """Use it in a `with`, which ends every process that it started."""

    def __init__(self, folder, database_url="", program=None, **environment):
        self.folder = Path(folder)
        self.program = program or [sys.executable, ROOT / "manage.py"]
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("ROUNDHOUSE_", "DJANGO_"))
        }
        self.environment = inherited | {
            "ROUNDHOUSE_DATA_DIR": str(folder),
            "ROUNDHOUSE_TIME_ZONE": "UTC",
            "DATABASE_URL": database_url,
            **environment,
        }
        self.processes = []

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        # Apart from the data folder, which may be on a disk that is being filled.
        self.consoles = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_details):
        for process in self.processes:
            process.kill()
            process.wait()
        self.consoles.cleanup()

    def start(self, *arguments, **options):
        command = [*self.program, *map(str, arguments)]
        process = subprocess.Popen(
            command, env=self.environment, cwd=self.folder, encoding="utf-8", **options
        )
        self.processes.append(process)
        return process

    def run(self, *arguments):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, error = process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(arguments, process.returncode, out, error)

    def json(self, *arguments):
        result = self.run(*arguments, "--format", "json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def serve(self, *arguments, command="serve", port=0):
        return Server(self, [command, "--port", port, *arguments])


class Server:
    def __init__(self, installation, arguments):
        handle, name = tempfile.mkstemp(dir=installation.consoles.name)
        self.console = Path(name)
        with os.fdopen(handle, "ab") as console:
            self.process = installation.start(*arguments, stdout=console, stderr=console)

    @property
    def said(self):
        return self.console.read_text("utf-8", errors="replace")

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(pattern, self.said)):
            assert self.process.poll() is None and time.monotonic() < deadline, self.said
            time.sleep(0.05)
        return found[1]

    @property
    def url(self):
        return self.wait_for(r"(https?://[\w.:-]+)/")

    @property
    def first_admin_path(self):
        return self.wait_for(r"(/first-admin/\S+)\n")

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Visitor:
    """Keeps cookies as a browser does. Set `url` to go on at another server."""

    def __init__(self, url, language="en"):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy between us and loopback
        self.session.headers["Accept-Language"] = language

    def get(self, path, **options):
        return self.session.get(self.url + path, timeout=PATIENCE_SECONDS, **options)

    def post(self, path, data=None, **options):
        if "csrftoken" not in self.session.cookies:
            self.get("/sign-in/")
        headers = {"X-CSRFToken": self.session.cookies["csrftoken"], "Origin": self.url}
        return self.session.post(
            self.url + path, data, headers=headers, timeout=PATIENCE_SECONDS, **options
        )

    def sign_in(self, username, password=PASSWORD):
        data = {"username": username, "password": password}
        return self.post("/sign-in/", data, allow_redirects=False).status_code == 302

    def become_first_admin(self, path, depot="North"):
        account = {"username": "root", "password1": PASSWORD, "password2": PASSWORD}
        response = self.post(path, account | {"depot-name": depot, "depot-time_zone": "UTC"})
        assert response.ok and "/first-admin/" not in response.url, response.text
        return self

    def follow_job(self, response, poll_seconds=0.1):
        """The page that a progress page ends on, which is that page itself if the job failed."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "/jobs/" in response.url and "<progress" in response.text:
            assert time.monotonic() < deadline
            time.sleep(poll_seconds)
            response = self.get(response.request.path_url)
        return response

    def upload(self, depot_id, file):
        with Path(file).open("rb") as content:
            return self.post(
                f"/d/{depot_id}/imports/", {"kind": "records"}, files={"file": content}
            )

    def accept(self, preview):
        """Accept an import as its preview proposes."""
        chosen = re.findall(
            r'<select name="([\w-]+)"(?:(?!</select>).)*?value="([^"]*)" selected',
            preview.text,
            re.S,
        )
        chosen += re.findall(r'name="(word-\d+)" value="(\w+)"[^>]* checked', preview.text)
        return self.post(preview.request.path_url, dict(chosen, accept=""))
