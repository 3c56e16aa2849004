"""How typed and imported names are tidied and matched."""

import hashlib
import re
import unicodedata

PLACEHOLDERS = frozenset({"", "na", "n/a", "/", "-"})
KEY_LENGTH = 200
NAME_LENGTH = 200
CONTENT_LENGTH = 2000

# Zero-width characters ride along in pasted text, and PostgreSQL cannot store NUL.
_INVISIBLE = dict.fromkeys([0x00, 0x200B, 0x2060, 0xFEFF])
# Inside a word these shape emoji and some scripts, so they are shown, but not matched on.
_JOINERS = "\u200c\u200d"
# Chinese is padded for alignment (车  号), but "1 23" and "12 3" are different names.
_PADDING = re.compile(" (?:(?=[\u2e80-\U0010ffff])|(?<=[\u2e80-\U0010ffff] ))")


def clean_name(text: str) -> str:
    """The spelling to show: stray spaces and line breaks gone, and placeholders empty."""
    if not text.isprintable():
        words = [word.strip(_JOINERS) for word in text.translate(_INVISIBLE).split()]
        name = " ".join(filter(None, words))
    else:
        name = " ".join(text.split()) if "  " in text else text.strip()
    return "" if len(name) <= 3 and _fold(name) in PLACEHOLDERS else name


def name_key(text: str) -> str:
    """What two spellings of one name share, whatever their letter case, width and spaces."""
    return key_of_clean(clean_name(text))


def key_of_clean(name: str) -> str:
    key = _fold(name)
    if len(key) <= KEY_LENGTH:
        return key
    # An index entry has a size limit, so a long text ends in a digest of the whole.
    digest = hashlib.sha256(key.encode()).hexdigest()
    return key[: KEY_LENGTH - len(digest)] + digest


def _fold(name: str) -> str:
    if name.isascii():
        return name.lower()
    for joiner in _JOINERS:
        name = name.replace(joiner, "")
    # This is NFKC, in the two steps that spare Chinese the slow search for compositions.
    key = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", name)).casefold()
    return _PADDING.sub("", " ".join(key.split())) if " " in key else key


def printable(value: object) -> str:
    """Users' text with no control characters that a terminal would act on."""
    return "".join(" " if unicodedata.category(char) == "Cc" else char for char in str(value))
