"""Behind nginx, set up as docs/operations.md says."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from requests.adapters import HTTPAdapter

from tests.project.installation import ROOT, Visitor
from tools.postgres import free_port

HTTPS = {"ROUNDHOUSE_HTTPS": "1", "ROUNDHOUSE_HOSTS": "localhost"}


class FromAddress(HTTPAdapter):
    def __init__(self, address):
        super().__init__()
        self.init_poolmanager(1, 1, source_address=(address, 0))


@pytest.fixture
def proxy(site, tmp_path):
    """Starts nginx before a port, and returns a way to visit it from a loopback address."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not (nginx and shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout roundhouse.key -out roundhouse.crt"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", *request.split(), *names], cwd=tmp_path, check=True)
    front, back = free_port(), free_port()
    documented = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/operations.md").read_text("utf-8"), re.S
    )[1]
    block = (
        documented.replace("443", f"127.0.0.1:{front}")
        .replace(":8000", f":{back}")
        .replace("/etc/ssl/roundhouse", str(tmp_path))
    )
    temporary = "".join(
        f"{kind}_temp_path {tmp_path};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {temporary} {block} }}"
    )
    site.processes.append(subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf"]))
    while site.processes[-1].poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", front)):
            break
        time.sleep(0.05)

    def visit_from(address):
        visitor = Visitor(f"https://localhost:{front}")
        visitor.session.verify = str(tmp_path / "roundhouse.crt")
        visitor.session.mount("https://", FromAddress(address))
        return visitor

    return back, visit_from


def test_the_deployment_check_is_clean(site):
    site.environment |= HTTPS
    result = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert result.returncode == 0, result.stderr
    assert "(0 silenced)" in result.stdout


def test_https_and_lock_outs_go_by_what_the_proxy_saw(site, proxy, tmp_path):
    port, visit_from = proxy
    site.environment |= HTTPS
    server = site.serve(port=port)
    link = server.first_admin_path
    root = visit_from("127.0.0.2").become_first_admin(link)
    assert server.url == "https://localhost"
    assert all(cookie.secure for cookie in root.session.cookies)
    assert "max-age" in root.get("/").headers["Strict-Transport-Security"]

    # Larger than nginx's and Django's default limits.
    (ledger := tmp_path / "big.csv").write_text("date,locomotive,fault\n" + " " * 5_000_000)
    assert "/d/1/" in root.upload(1, ledger).url

    forgetful = visit_from("127.0.0.3")
    for attempt in range(5):
        forgetful.session.headers["X-Forwarded-For"] = f"127.0.1.{attempt}"
        assert not forgetful.sign_in("root", "wrong")
    assert not forgetful.sign_in("root")
    assert visit_from("127.0.0.4").sign_in("root")

    direct = Visitor(f"http://127.0.0.1:{port}")
    assert direct.get("/health/", allow_redirects=False).status_code == 200
    direct.session.mount("http://", FromAddress("127.0.0.5"))
    answer = direct.get("/", headers={"X-Forwarded-Proto": "https"}, allow_redirects=False)
    assert answer.status_code == 301
