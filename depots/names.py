"""How typed and imported names are tidied and matched."""

import hashlib
import unicodedata

PLACEHOLDERS = frozenset({"", "na", "n/a", "/", "-"})
KEY_LENGTH = 200
NAME_LENGTH = 200
CONTENT_LENGTH = 2000

# Zero-width characters ride along in pasted text, and PostgreSQL cannot store NUL.
_INVISIBLE = dict.fromkeys([0x00, 0x200B, 0x2060, 0xFEFF])
# Inside a word these shape emoji and some scripts, so they are shown, but not matched on.
_JOINERS = "\u200c\u200d"


def clean_name(text: str) -> str:
    """The spelling to show: stray spaces and line breaks gone, and placeholders empty."""
    words = text.split()
    if not text.isprintable():
        words = [word.strip(_JOINERS) for word in text.translate(_INVISIBLE).split()]
    name = " ".join(filter(None, words))
    return "" if len(name) <= 3 and _fold(name) in PLACEHOLDERS else name


def name_key(text: str) -> str:
    """What two spellings of one name share, whatever their letter case, width and spaces."""
    if 3 < len(text) <= KEY_LENGTH and text.isascii() and text.isprintable() and " " not in text:
        return text.lower()  # most tickets, of which an import may have a million
    key = _fold(clean_name(text))
    if len(key) <= KEY_LENGTH:
        return key
    # An index entry has a size limit, so a long text ends in a digest of the whole.
    digest = hashlib.sha256(key.encode()).hexdigest()
    return key[: KEY_LENGTH - len(digest)] + digest


def _fold(name: str) -> str:
    for joiner in _JOINERS:
        name = name.replace(joiner, "")
    words = unicodedata.normalize("NFKC", name).casefold().split()
    key = words[0] if words else ""
    for word in words[1:]:
        # Chinese is padded for alignment (车  号), but "1 23" and "12 3" are different names.
        key += f" {word}" if key[-1] < "\u2e80" and word[0] < "\u2e80" else word
    return key


def printable(value: object) -> str:
    """Users' text with no control characters that a terminal would act on."""
    return "".join(" " if unicodedata.category(char) == "Cc" else char for char in str(value))
