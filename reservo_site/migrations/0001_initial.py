from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ClaudeControl",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("max_calls", models.PositiveIntegerField(blank=True, null=True)),
                ("daily_dollars", models.DecimalField(blank=True, decimal_places=2, max_digits=10, null=True)),
                ("strikes", models.PositiveIntegerField(default=0)),
                ("struck_at", models.DateTimeField(null=True)),
                ("fault", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ClaudeDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(unique=True)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("microdollars", models.PositiveBigIntegerField(default=0)),
                ("dearest_call", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="ClaudeTicket",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("expires_at", models.DateTimeField()),
            ],
        ),
    ]
