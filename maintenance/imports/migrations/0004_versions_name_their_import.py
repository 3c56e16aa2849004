from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("imports", "0003_earlier_imports")]

    operations = [migrations.RemoveField("batch", "version_ids")]
