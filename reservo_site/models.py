"""What all processes must agree on about calls to Claude."""

from django.db import models


class ClaudeControl(models.Model):
    """One row: the admins' choices and caps, and whether calls are paused. The key is not kept here."""

    # Empty until an admin chooses. Code reads them through `claude.choices`.
    engine = models.CharField(max_length=16, blank=True, default="")
    type_engines = models.JSONField(default=dict)
    model = models.CharField(max_length=100, blank=True, default="")
    effort = models.CharField(max_length=16, blank=True, default="")

    max_calls = models.PositiveIntegerField(null=True, blank=True)
    daily_dollars = models.DecimalField(max_digits=10, decimal_places=2, null=True, blank=True)
    # Calls in a row that ended on a fault of the key or the account, and the last such fault.
    strikes = models.PositiveIntegerField(default=0)
    struck_at = models.DateTimeField(null=True)
    fault = models.JSONField(null=True)

    def __str__(self) -> str:
        return "Claude"


class ClaudeTicket(models.Model):
    """A call that is running or waiting for its turn. A lost process's ticket runs out."""

    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Ticket {self.pk}"


class ClaudeDay(models.Model):
    """A day's answered calls, in the site's time zone. Millionths of a dollar, since SQLite adds decimals as floats."""

    day = models.DateField(unique=True)
    calls = models.PositiveIntegerField(default=0)
    microdollars = models.PositiveBigIntegerField(default=0)
    dearest_call = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.day)
