import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("imports", "0001_initial")]

    operations = [
        migrations.RenameField("upload", "purpose", "kind"),
        migrations.AddField("upload", "subject", models.PositiveBigIntegerField(null=True)),
        migrations.AddField("batch", "kind", models.CharField(default="records", max_length=40)),
        migrations.AddField("batch", "subject", models.PositiveBigIntegerField(null=True)),
        migrations.AddField("batch", "digest", models.CharField(default="", max_length=16)),
        migrations.AddField("batch", "mends", models.CharField(default="", max_length=16)),
        migrations.AddField("batch", "kept", models.JSONField(default=list)),
        migrations.AddField(
            "batch",
            "joined",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="imports.batch",
            ),
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("table", models.CharField(max_length=60)),
                ("group", models.PositiveBigIntegerField(default=0)),
                ("data", models.BinaryField()),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="traces",
                        to="imports.batch",
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["table", "group"], name="trace_by_group")]},
        ),
    ]
