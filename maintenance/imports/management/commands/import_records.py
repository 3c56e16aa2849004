from maintenance.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Import repair records from a CSV file or a workbook. All rows are stored, or none."
    kinds = ("records",)
    bad_rows_hint = f"{ImportCommand.bad_rows_hint}, --fault-values A,B, --blank-fault yes|no"
