from typing import Any

from maintenance.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Import repair rules, locomotives, past repairs or mileage. All rows are saved or none."
    kinds = ("rules", "locomotives", "repairs", "mileage")

    def result(self, **options: Any) -> dict[str, Any]:
        result = super().result(**options)
        return result | {"changed": result["updated"], "unchanged": result["already_stored"]}
