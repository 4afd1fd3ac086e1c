import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import reservo_site.clock


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0011_attempt_costs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AutoApproval",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="approval",
                        serialize=False,
                        to="review.run",
                    ),
                ),
                ("grounds", models.TextField(blank=True)),
                ("spot_checked", models.BooleanField(default=False)),
                (
                    "found_wrong_by",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not found wrong"),
                            ("spot_check", "A spot check"),
                            ("reopening", "It was reopened"),
                        ],
                        max_length=16,
                    ),
                ),
                ("wrong_values", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rule", models.CharField(max_length=40)),
                ("raised_at", models.DateTimeField(default=reservo_site.clock.now)),
                ("stands", models.BooleanField(default=True)),
                ("amount", models.DecimalField(decimal_places=3, max_digits=15, null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
            ],
        ),
        migrations.CreateModel(
            name="Sitting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField()),
            ],
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("status", "needs_review"), ("status", "needs_input"), _connector="OR"),
                fields=["uploaded_at", "type_version", "status"],
                name="document_waiting_since",
            ),
        ),
        migrations.AddIndex(
            model_name="particulars",
            index=models.Index(fields=["supplier", "document"], name="particulars_by_supplier"),
        ),
        migrations.AddIndex(
            model_name="autoapproval",
            index=models.Index(
                condition=models.Q(("spot_checked", True)), fields=["run"], name="approval_spot_checked"
            ),
        ),
        migrations.AddIndex(
            model_name="autoapproval",
            index=models.Index(
                condition=models.Q(("found_wrong_by", "reopening")), fields=["run"], name="approval_reopened"
            ),
        ),
        migrations.AddField(
            model_name="hold",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="holds", to="review.document"
            ),
        ),
        migrations.AddField(
            model_name="sitting",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sittings", to="review.document"
            ),
        ),
        migrations.AddField(
            model_name="sitting",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=models.UniqueConstraint(fields=("document", "rule"), name="one_hold_a_rule"),
        ),
    ]
