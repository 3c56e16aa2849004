"""Bring the Chinese catalogue up to date with the source, compile it, and list what it lacks.

Django's own makemessages does the same, but needs gettext, which Windows does not have.
"""

import io
from collections.abc import Iterator

import django
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation.template import templatize

from tools.build_hook import CATALOGUE, ROOT, compile_catalogue

SOURCES = ("depots/**/*.py", "maintenance/**/*.py", "templates/**/*.*")
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def texts_in_use() -> Iterator[tuple[str | tuple[str, str], str | None]]:
    """Each text, or singular and plural, with its context."""
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        code = path.read_text(encoding="utf-8")
        if path.suffix != ".py":
            code = "\n".join(line.strip() for line in templatize(code).splitlines())
        for _line, text, _notes, context in extract("python", io.BytesIO(code.encode()), KEYWORDS):
            yield text, context


def read_catalogue() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return read_po(file)


def main() -> None:
    settings.configure()
    django.setup()
    catalogue, template = read_catalogue(), Catalog()
    for text, context in texts_in_use():
        template.add(text, context=context)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with CATALOGUE.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    compile_catalogue()
    for message in catalogue:
        if not "".join(message.string or ""):
            print("Untranslated:", message.id)


if __name__ == "__main__":
    main()
