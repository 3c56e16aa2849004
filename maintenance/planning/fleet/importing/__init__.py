"""The four fleet tables: rules, locomotives, past repairs and mileage."""

from .columns import KINDS, TableKind
from .loading import Options, Outcome, import_table, try_table

__all__ = ["KINDS", "Options", "Outcome", "TableKind", "import_table", "try_table"]
