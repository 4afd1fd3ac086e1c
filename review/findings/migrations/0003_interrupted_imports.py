from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("findings", "0002_undoable_imports"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="lease_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="was_interrupted",
            field=models.BooleanField(default=False),
        ),
    ]
