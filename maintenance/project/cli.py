"""The `roundhouse` command, which `manage.py` also runs."""

import io
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "maintenance.project.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings load before any command runs, so the demo's own folder is chosen here.
        os.environ["ROUNDHOUSE_DEMO"] = "1"
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows has a legacy code page that may lack Chinese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", line_buffering=True)
    execute_from_command_line(sys.argv)
