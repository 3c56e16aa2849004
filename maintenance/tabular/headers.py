"""Finding the header row, and telling which column holds what."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest

# For each field, the headers that mean it, the likeliest first. The field's own name counts too.
Synonyms = Mapping[str, Sequence[str]]

_FILLER = re.compile(r"[\s_*:.\-\u200b-\u200d\ufeff]+")
_BRACKETED = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]$")
_NUMBER = re.compile(r"[-+]?\d[\d\s.,:/年月日-]*")
# The traditional characters that headers and fault words use, each with its simplified form.
_TRADITIONAL = (
    "機机 車车 號号 檢检 組组 內内 狀状 態态 單单 時时 間间 編编 碼码 級级 別别 類类 項项 "
    "維维 務务 記记 錄录 結结 無无 稱称 統统 數数 裡里 裏里 萬万 計计 總总 線线 況况 規规 "
    "則则 週周 許许 範范 圍围 發发 報报 業业 處处 責责 現现 備备 註注 設设 異异 據据 後后 "
    "臨临 價价 額额 費费 鐘钟 員员 辦办 "
    "輛辆 個个 損损 壞坏 為为 與与 運运 讀读 優优 順顺 條条 隊队 廢废 議议 標标 準准"
)
_SIMPLIFIED = {ord(pair[0]): pair[1] for pair in _TRADITIONAL.split()}


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What the spellings of one header share, in simplified and traditional Chinese alike."""
    folded = unicodedata.normalize("NFKC", header).casefold().translate(_SIMPLIFIED)
    return _FILLER.sub("", folded)


def header_unit(header: str) -> str:
    """The bracketed end of a header as a key: “万公里” for “里程（萬公里）”, else ""."""
    match = _BRACKETED.search(header_key(header))
    return match[1] if match else ""


def guess_columns(headers: Iterable[str], synonyms: Synonyms) -> dict[str, str]:
    """Each recognised field with its header. A bracketed unit or remark is overlooked."""
    keys = {header_key(header): header for header in reversed(list(headers))}
    bare = {_BRACKETED.sub("", key): header for key, header in keys.items()}
    mapping: dict[str, str] = {}
    for name, words in synonyms.items():
        for key in map(header_key, (name, *words)):
            header = keys.get(key) or bare.get(key)
            if header and header not in mapping.values():
                mapping[name] = header
                break
    return mapping


def find_header(rows: Sequence[Sequence[str]], known: Synonyms) -> tuple[int, list[str]]:
    """Among a sheet's first non-empty rows, the last row of the header, and the headers."""
    scores = [
        0 if not known or _is_among_data(rows, at) else len(guess_columns(row, known))
        for at, row in enumerate(rows)
    ]
    if max(scores) < 2:
        index = _first_full_row(rows)
        return index, list(rows[index])
    index = scores.index(max(scores))
    # A header on two rows has group names above, and some names on one of the rows only.
    following = rows[index + 1] if index + 1 < len(rows) else []
    if following and scores[index + 1] >= 2 and not re.search(r"\d", "".join(following)):
        index += 1
    above = rows[index - 1] if index and scores[index - 1] else []
    pairs = zip_longest(rows[index], above, fillvalue="")
    return index, [cell.strip() or upper for cell, upper in pairs]


def _is_among_data(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Data may hold words such as 机车 and 故障, but has its numbers where its neighbours do."""
    numbers = [at for at, cell in enumerate(rows[index]) if _NUMBER.fullmatch(cell.strip())]
    near = [*rows[max(index - 1, 0) : index], *rows[index + 1 : index + 2]]
    # More numbers than that are the days of a month, or the wheels of a bogie.
    is_series = len(numbers) > 3 and len({rows[index][at] for at in numbers}) == len(numbers)
    return not is_series and any(
        at < len(row) and _NUMBER.fullmatch(row[at].strip()) for row in near for at in numbers
    )


def _first_full_row(rows: Sequence[Sequence[str]]) -> int:
    """With no header recognised, the shape decides: titles leave most columns empty."""
    filled = [{at for at, cell in enumerate(row) if cell.strip()} for row in rows]
    body = filled[len(rows) // 2 :]
    used = {at for at in set().union(*body) if 2 * sum(at in row for row in body) >= len(body)}
    # A column of row numbers often has no header.
    needed = used - {min(used)} if len(used) > 2 else used
    for index, row in enumerate(rows):
        cells = [row[at].strip() for at in sorted(filled[index])]
        if 2 * len(filled[index] & used) <= len(used):
            continue
        if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            break
        is_title = len(set(cells)) == 1 < len(cells) or cells[0].endswith((":", "："))
        if needed <= filled[index] and not is_title:
            return index
    return next((at for at, row in enumerate(filled) if 2 * len(row & used) > len(used)), 0)
