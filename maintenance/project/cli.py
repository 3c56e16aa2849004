"""The `roundhouse` command, which `manage.py` also runs."""

import io
import os
import sqlite3
import sys
from importlib import import_module

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "maintenance.project.settings"
    arguments = sys.argv[1:]
    if arguments[:1] == ["demo"]:
        # Settings load before any command runs, so the demo's own folder is chosen here.
        os.environ["ROUNDHOUSE_DEMO"] = "1"
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows has a legacy code page that may lack Chinese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    try:
        if arguments in ([], ["help"], ["--help"], ["-h"]):
            print(_overview())
        elif arguments in (["version"], ["--version"]):
            from importlib.metadata import version

            print(f"Roundhouse {version('roundhouse')}")
        else:
            # Django would put off a fault in the settings, then blame an unknown command.
            import_module(os.environ["DJANGO_SETTINGS_MODULE"])
            execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, OSError, DatabaseError, sqlite3.Error) as cause:
        if "--traceback" in arguments:
            raise
        sys.exit(f"Error: {cause}")


def _overview() -> str:
    """Roundhouse's own commands, which Django's list would bury among its thirty."""
    django.setup()
    lines = [
        f"  {name:16}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.startswith("maintenance.")
    ]
    more = "`roundhouse COMMAND --help` gives a command's options."
    return "\n".join(["Usage: roundhouse COMMAND [OPTIONS]", "", *lines, "", more])
