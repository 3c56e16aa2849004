"""Bring the Chinese catalogues up to date with the source, compile them, and list what is missing.

    python -m tools.messages [PACKAGE...] [--fill FILE.json]

Each package (such as maintenance/records) has a catalogue for its own code and its folder of
templates. A text that `depots` or `records` has is translated there only.
"""

import argparse
import io
import json
import sys
from pathlib import Path

import django
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation.template import templatize

from tools.build_hook import compile_catalogues

ROOT = Path(__file__).resolve().parents[1]
SHARED = ["depots", "maintenance/records"]
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def packages() -> list[str]:
    found = {path.parent.relative_to(ROOT).as_posix() for path in ROOT.glob("maintenance/*/*.py")}
    found |= {
        path.parent.relative_to(ROOT).as_posix() for path in ROOT.glob("maintenance/*/*/locale")
    }
    found |= {
        f"maintenance/{name}"
        for name in ("planning/fleet", "planning/orders", "planning/plan", "analysis/forecasts")
    }
    return SHARED + sorted(found - set(SHARED))


def catalogue_path(package: str) -> Path:
    return ROOT / package / "locale/zh_Hans/LC_MESSAGES/django.po"


def sources(package: str) -> list[Path]:
    inner = [ROOT / other for other in packages() if other.startswith(f"{package}/")]
    templates = ROOT / "templates" / package.removeprefix("maintenance/")
    inner += [ROOT / "templates" / path.relative_to(ROOT / "maintenance") for path in list(inner)]
    files = [*(ROOT / package).rglob("*.py"), *templates.rglob("*.*")]
    if package == "depots":
        files += (ROOT / "templates").glob("*.html")
    return sorted(
        path
        for path in files
        if "migrations" not in path.parts and not any(path.is_relative_to(d) for d in inner)
    )


def texts(package: str) -> dict:
    found = {}
    for path in sources(package):
        code = path.read_text(encoding="utf-8")
        if path.suffix != ".py":
            code = "\n".join(line.strip() for line in templatize(code).splitlines())
        for _line, text, _comments, context in extract(
            "python", io.BytesIO(code.encode()), KEYWORDS
        ):
            found[text, context] = None
    return found


def read(package: str) -> Catalog:
    path = catalogue_path(package)
    return read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog()


def update(package: str, fill: dict[str, str]) -> list[str]:
    known = {}
    for other in [*packages(), package]:
        for message in read(other):
            string = message.string[0] if message.pluralizable else message.string
            if string:
                known[message.id[0] if message.pluralizable else message.id, message.context] = (
                    string
                )
    below = SHARED[: SHARED.index(package)] if package in SHARED else SHARED
    elsewhere = {(m.id, m.context) for other in below for m in read(other)}
    old = read(package)
    catalogue = Catalog(
        "zh_Hans",
        header_comment="",
        project="Roundhouse",
        fuzzy=False,
        creation_date=old.creation_date,
        revision_date=old.creation_date,
    )
    missing = []
    for text, context in texts(package):
        if (text, context) in elsewhere:
            continue
        key = text if isinstance(text, str) else text[0]
        label = f"{context}|{key}" if context else key
        string = fill.get(label) or known.get((key, context), "")
        catalogue.add(text, string if isinstance(text, str) else (string,), context=context)
        if not string:
            missing.append(label)
    if len(catalogue):
        catalogue_path(package).parent.mkdir(parents=True, exist_ok=True)
        with catalogue_path(package).open("wb") as file:
            write_po(file, catalogue, width=0, no_location=True, sort_output=True)
    return missing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--fill", type=argparse.FileType(encoding="utf-8"))
    options = parser.parse_args()
    settings.configure()
    django.setup()
    fill = json.load(options.fill) if options.fill else {}
    missing = [text for package in options.packages for text in update(package.rstrip("/"), fill)]
    compile_catalogues(ROOT)
    if missing:
        json.dump(dict.fromkeys(missing, ""), sys.stdout, ensure_ascii=False, indent=0)


if __name__ == "__main__":
    main()
