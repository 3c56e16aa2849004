"""The four fleet tables: rules, locomotives, past repairs and mileage."""

from .columns import KINDS, Kind
from .loading import Options, Outcome, import_table, try_table

__all__ = ["KINDS", "Kind", "Options", "Outcome", "import_table", "try_table"]
