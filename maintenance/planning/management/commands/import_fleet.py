from typing import Any

from maintenance.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Import rules, locomotives, repairs, mileage or states. All rows are saved or none."
    kinds = ("rules", "locomotives", "repairs", "mileage", "states")

    def result(self, **options: Any) -> dict[str, Any]:
        result = super().result(**options)
        return result | {"changed": result["updated"], "unchanged": result["already_stored"]}
