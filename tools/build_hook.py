"""Compile the Chinese whenever the package is built or installed, without gettext."""

from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = ROOT / "maintenance/project/locale/zh_Hans/LC_MESSAGES/django.po"


def compile_catalogue() -> None:
    with CATALOGUE.open("rb") as po, CATALOGUE.with_suffix(".mo").open("wb") as mo:
        write_mo(mo, read_po(po))


class CompileCatalogue(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compile_catalogue()
