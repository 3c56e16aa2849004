"""The one reader behind every import. It needs no database.

    table = read_table(path_or_bytes, known=SYNONYMS)       # CSV, TSV, .xlsx, .xls, .ods, HTML
    mapping = guess_columns(table.headers, SYNONYMS)        # {"km": "里程(万公里)", ...}
    km = parse_numbers(table.column(mapping["km"]))         # km.values has one entry per row
    table.require(km)                                       # refuses at the first bad cell

Every failure is a `Refusal` whose message can be shown as it is; a `Question` names the choice
that settles it. Whatever the reader leaves out, other than empty rows, is listed in `table.notes`:
show those to the user.
"""

from .amounts import parse_hours, parse_money
from .dates import DATE_ORDERS, DateOrderNeeded, Period, parse_dates, stated_month, stated_year
from .decoding import ENCODINGS
from .files import read_file, read_table
from .headers import Synonyms, guess_columns, header_key, header_unit
from .numbers import DecimalMarkNeeded, parse_numbers
from .questions import Question
from .table import Column, Parsed, Table
from .words import Names, parse_names, parse_words, word_key

__all__ = [
    "DATE_ORDERS",
    "ENCODINGS",
    "Column",
    "DateOrderNeeded",
    "DecimalMarkNeeded",
    "Names",
    "Parsed",
    "Period",
    "Question",
    "Synonyms",
    "Table",
    "guess_columns",
    "header_key",
    "header_unit",
    "parse_dates",
    "parse_hours",
    "parse_money",
    "parse_names",
    "parse_numbers",
    "parse_words",
    "read_file",
    "read_table",
    "stated_month",
    "stated_year",
    "word_key",
]
