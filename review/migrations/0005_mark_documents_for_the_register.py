from django.db import migrations


def mark(apps, schema_editor):  # type: ignore[no-untyped-def]
    """`suppliers.upgrade` takes them from here, since reading their values needs today's code."""
    Document, Particulars = apps.get_model("review", "Document"), apps.get_model("review", "Particulars")
    document_ids = Document.objects.exclude(type_version=None).values_list("pk", flat=True)
    Particulars.objects.bulk_create((Particulars(document_id=pk, upkeep="upgrade") for pk in document_ids), 500)


class Migration(migrations.Migration):
    dependencies = [("review", "0004_suppliers_and_layouts")]
    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
