import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reservo_site.clock
import review.models.runs


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DocumentType",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60, unique=True)),
                ("is_sample", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=1000)),
                ("secret", models.CharField(max_length=100)),
                ("paused", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("is_sample", models.BooleanField(default=False)),
                ("uploaded_at", models.DateTimeField(default=reservo_site.clock.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("processing", "Processing"),
                            ("approved", "Approved"),
                            ("needs_review", "Needs review"),
                            ("needs_input", "Waiting for input"),
                            ("rejected", "Rejected"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("status_since", models.DateTimeField(default=reservo_site.clock.now)),
                ("stamp", models.PositiveIntegerField(default=0)),
                ("open_errors", models.PositiveIntegerField(default=0)),
                ("chosen_engine", models.CharField(blank=True, max_length=16)),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("upload", "Upload"),
                            ("rerun", "Rerun"),
                            ("annex", "Annex attached"),
                            ("replay", "Replay"),
                        ],
                        default="upload",
                        max_length=16,
                    ),
                ),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(null=True)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("failure_code", models.CharField(blank=True, max_length=40)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("queued_at", models.DateTimeField(default=reservo_site.clock.now)),
                ("revision", models.PositiveIntegerField(null=True)),
                ("exported_revision", models.PositiveIntegerField(default=0)),
                (
                    "spot_check",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not chosen"),
                            ("pending", "Waiting for a second look"),
                            ("confirmed", "Confirmed"),
                            ("wrong", "Found wrong"),
                        ],
                        max_length=16,
                    ),
                ),
                ("issuer", models.CharField(blank=True, max_length=200)),
                ("number", models.CharField(blank=True, max_length=100)),
                ("total", models.CharField(blank=True, max_length=40)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("search_key", models.CharField(blank=True, max_length=700)),
                ("twin_key", models.CharField(blank=True, db_index=True, max_length=32)),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "attached_to",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="review.document"
                    ),
                ),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "twin",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="review.document"
                    ),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "chosen_type",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="review.documenttype",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Replay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("definition", models.TextField()),
                ("engine", models.CharField(max_length=16)),
                ("model", models.CharField(max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="running",
                        max_length=16,
                    ),
                ),
                ("failure", models.JSONField(null=True)),
                ("started_at", models.DateTimeField(default=reservo_site.clock.now)),
                ("woken_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="ReplayItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("done", models.BooleanField(default=False)),
                ("takes", models.PositiveSmallIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("comparison", models.JSONField(null=True)),
                ("failure", models.JSONField(null=True)),
                ("cost", models.DecimalField(decimal_places=6, max_digits=12, null=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="review.document"
                    ),
                ),
                (
                    "replay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="review.replay"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("record", models.JSONField()),
                ("approved_at", models.DateTimeField(db_index=True, default=reservo_site.clock.now)),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="review.document"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExportBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("exported_at", models.DateTimeField(default=reservo_site.clock.now)),
                ("size", models.PositiveIntegerField()),
                (
                    "exported_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("revisions", models.ManyToManyField(related_name="+", to="review.revision")),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("upload", "Upload"),
                            ("rerun", "Rerun"),
                            ("annex", "Annex attached"),
                            ("replay", "Replay"),
                        ],
                        max_length=16,
                    ),
                ),
                ("engine", models.CharField(max_length=16)),
                ("model", models.CharField(max_length=100)),
                ("finished_at", models.DateTimeField(db_index=True)),
                ("outcome", models.CharField(max_length=16)),
                ("stop", models.CharField(max_length=16)),
                ("failure_code", models.CharField(blank=True, max_length=40)),
                ("is_first", models.BooleanField()),
                ("attempt_count", models.PositiveSmallIntegerField()),
                ("passed_first", models.BooleanField()),
                ("passed_last", models.BooleanField()),
                ("trace", models.TextField(blank=True)),
                ("absent_flags", models.CharField(blank=True, max_length=200)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cost", models.DecimalField(decimal_places=6, max_digits=12, null=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="review.document"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AttemptError",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attempt", models.PositiveSmallIntegerField()),
                ("type", models.CharField(max_length=16)),
                ("code", models.CharField(max_length=40)),
                ("field", models.CharField(blank=True, max_length=60)),
                ("row", models.PositiveIntegerField(null=True)),
                ("column", models.CharField(blank=True, max_length=60)),
                ("rule", models.CharField(blank=True, max_length=60)),
                ("received", models.TextField(null=True)),
                ("params", models.JSONField(default=dict)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="errors", to="review.run"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField()),
                ("feedback", models.TextField(blank=True)),
                ("reply", models.JSONField()),
                ("usable", models.BooleanField()),
                ("values", models.JSONField(default=dict)),
                ("seconds", models.FloatField()),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveIntegerField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attempts", to="review.run"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="TypeVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("definition", models.TextField()),
                ("note", models.TextField(blank=True)),
                ("shipped", models.BooleanField(default=False)),
                ("published_at", models.DateTimeField(default=reservo_site.clock.now)),
                (
                    "document_type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="review.documenttype"
                    ),
                ),
                (
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="type_version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="review.typeversion"
            ),
        ),
        migrations.AddField(
            model_name="replay",
            name="live",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="replays", to="review.typeversion"
            ),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60, unique=True)),
                ("definition", models.TextField()),
                ("edited_at", models.DateTimeField(default=reservo_site.clock.now)),
                (
                    "edited_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "base",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="review.typeversion",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="documenttype",
            name="live",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="review.typeversion"
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="type_version",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="review.typeversion"
            ),
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(max_length=60)),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                ("place", models.JSONField(null=True)),
                ("corrected_at", models.DateTimeField(db_index=True, default=reservo_site.clock.now)),
                (
                    "corrected_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="corrections", to="review.document"
                    ),
                ),
                (
                    "type_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="review.typeversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message_id", models.CharField(max_length=40)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("delivered", "Delivered"),
                            ("given_up", "Given up"),
                            ("withdrawn", "No longer approved"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("next_try_at", models.DateTimeField()),
                ("log", models.JSONField(default=list)),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="review.revision"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="review.webhook"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sheet",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="sheet",
                        serialize=False,
                        to="review.document",
                    ),
                ),
                ("engine_json", models.JSONField(null=True)),
                ("edits_json", models.JSONField(default=dict)),
                ("checked_json", models.JSONField(null=True)),
                ("waivers", models.JSONField(default=dict)),
                ("failure", models.JSONField(null=True)),
                ("note", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="review.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=255)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("media_type", models.CharField(blank=True, max_length=100)),
                ("pages", models.PositiveIntegerField(default=0)),
                ("heading", models.CharField(blank=True, max_length=400)),
                ("reading", models.JSONField(null=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="review.document"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("document", "position"), name="one_file_a_position")],
            },
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(max_length=60)),
                ("issuer_name", models.CharField(max_length=200)),
                ("mark", models.CharField(max_length=200)),
                ("spot", models.JSONField()),
                ("content", models.JSONField()),
                ("taught_at", models.DateTimeField(default=reservo_site.clock.now)),
                ("uses", models.PositiveIntegerField(default=0)),
                (
                    "document",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="review.document"
                    ),
                ),
                (
                    "document_type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="review.documenttype"
                    ),
                ),
                (
                    "taught_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("document_type", "mark", "field"), name="one_lesson_a_field")
                ],
            },
        ),
        migrations.CreateModel(
            name="OpenError",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("type", models.CharField(max_length=16)),
                ("field", models.CharField(blank=True, max_length=60)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="errors", to="review.document"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["type", "document"], name="review_open_type_8141b3_idx"),
                    models.Index(fields=["field", "document"], name="review_open_field_5d1cc4_idx"),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("document", "number"), name="one_revision_a_number"),
        ),
        migrations.AddIndex(
            model_name="attempterror",
            index=models.Index(fields=["field", "attempt"], name="review_atte_field_3ed447_idx"),
        ),
        migrations.AddConstraint(
            model_name="typeversion",
            constraint=models.UniqueConstraint(fields=("document_type", "number"), name="one_type_version_a_number"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=review.models.runs.TraceIndex(
                fields=["type_version", "outcome", "trace", "is_first", "finished_at", "trigger", "engine", "model"],
                name="run_rates",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=[
                    "type_version",
                    "absent_flags",
                    "outcome",
                    "is_first",
                    "finished_at",
                    "trigger",
                    "engine",
                    "model",
                ],
                name="run_absences",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=[
                    "type_version",
                    "engine",
                    "model",
                    "failure_code",
                    "is_first",
                    "finished_at",
                    "trigger",
                    "input_tokens",
                    "output_tokens",
                    "cost",
                ],
                name="run_usage",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_first", True)), fields=("document",), name="one_first_run"
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["status", "queued_at"], name="review_docu_status_7f245e_idx"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["spot_check", "queued_at"], name="review_docu_spot_ch_47363c_idx"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("decided_by__isnull", False)),
                fields=["spot_check", "status_since"],
                name="document_decided_when",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("decided_by__isnull", False)),
                fields=["status", "type_version", "status_since", "decided_by"],
                name="document_decided_how",
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "approved"), _negated=True),
                    models.Q(("open_errors", 0), ("revision__isnull", False), ("type_version__isnull", False)),
                    _connector="OR",
                ),
                name="approved_only_through_the_gate",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["status", "next_try_at"], name="review_deli_status_566c1f_idx"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("webhook", "revision"), name="one_delivery_a_revision"),
        ),
    ]
