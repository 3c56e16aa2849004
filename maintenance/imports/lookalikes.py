"""Names that are probably one thing spelt twice."""

import re
from collections.abc import Iterable, Iterator

from maintenance.tabular import header_key

# Characters that tell real siblings apart: 左侧组 and 右侧组, 大电机 and 小电机, 一组 and 二组.
_CONTRASTS = frozenset("左右前后上下大小内外高低主副辅甲乙丙丁东西南北一二三四五六七八九十")
_LONGEST = 40


def find_lookalikes(new: Iterable[str], existing: Iterable[str]) -> dict[str, str]:
    """For new names, an existing or earlier new name that is one slip away.

    Names that differ in their digits are different things, apart from leading zeros.
    """
    seen: dict[str, str] = {}
    for name in existing:
        for form in _forms(name):
            seen.setdefault(form, name)
    found = {}
    for name in new:
        for form in _forms(name):
            if seen.setdefault(form, name) != name:
                found[name] = seen[form]
                break
    return found


def _forms(name: str) -> Iterator[str]:
    """The name without punctuation, then without each letter: close names share a form."""
    plain = re.sub(r"\W", "", re.sub(r"(?<!\d)0+(?=\d)", "", name))
    plain = header_key(plain)
    yield plain
    # Short words and codes are all within one letter of each other.
    shortest = 6 if plain.isascii() else 4
    if shortest <= len(plain) <= _LONGEST and not any(map(str.isdigit, plain)):
        for at, letter in enumerate(plain):
            if letter not in _CONTRASTS:
                yield plain[:at] + plain[at + 1 :]
    elif plain.endswith(("组", "班")):
        yield plain[:-1]
