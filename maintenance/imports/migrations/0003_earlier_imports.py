from typing import Any

from django.db import migrations

SYMPTOM_HEADERS = ("故障现象", "故障描述", "故障現象")


def convert(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("records", "RecordVersion").objects
    for batch in apps.get_model("imports", "Batch").objects.all():
        for start in range(0, len(batch.version_ids), 900):
            versions.filter(pk__in=batch.version_ids[start : start + 900]).update(batch=batch.pk)
        old = batch.layout
        mapping = dict(old["mapping"])
        if mapping.get("content") in SYMPTOM_HEADERS:
            del mapping["content"]
        words = {"".join(word.casefold().split()): "yes" for word in old["fault_values"]}
        batch.layout = {
            "headers": old["headers"],
            "mapping": mapping,
            "options": {"all_faults": old["all_faults"], "words": words},
            "titles": [""],
            "content": old["mapping"].get("content", ""),
        }
        batch.save(update_fields=["layout"])
    # Files between the steps of an import, which would expire within two days.
    apps.get_model("imports", "Upload").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("imports", "0002_kinds"), ("records", "0002_ledger_fields")]

    operations = [migrations.RunPython(convert)]
