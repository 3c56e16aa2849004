"""Run a command against a PostgreSQL of its own, on loopback, which is removed afterwards.

python -m tools.postgres pytest
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_postgres(folder: Path, **settings: str) -> Iterator[str]:
    """Yields the URL of the cluster in `folder`, which is made on first use."""
    # Debian keeps the server's programs off the PATH.
    places = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    control = shutil.which("pg_ctl", path=os.pathsep.join(places))
    if control is None:
        sys.exit("PostgreSQL's server is not installed.")
    # PostgreSQL refuses to run as root.
    owner = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def pg_ctl(*arguments: str) -> None:
        command = [control, "--silent", "--pgdata=data", *arguments]
        subprocess.run(command, cwd=folder, user=owner, check=True)

    password = folder / "password"
    if not password.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        password.write_text(secrets.token_hex(16))
        if owner:
            shutil.chown(folder, owner)
        pg_ctl("initdb", "-o", "-U roundhouse -A md5 --pwfile=password -E UTF8 --locale=C.UTF-8")
    port = free_port()
    settings |= {"listen_addresses": "127.0.0.1", "port": str(port), "unix_socket_directories": ""}
    pg_ctl("start", "--log=log", "-o", " ".join(f"-c {k}={v}" for k, v in settings.items()))
    try:
        yield f"postgres://roundhouse:{password.read_text()}@127.0.0.1:{port}/postgres"
    finally:
        pg_ctl("stop", "--mode=fast", "--timeout=600")


def main() -> int:
    with TemporaryDirectory() as folder, running_postgres(Path(folder), fsync="off") as url:
        return subprocess.run(sys.argv[1:], env=os.environ | {"DATABASE_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main())
