"""`{% load webhooks %}`"""

from django import template

from review.models import DeliveryStatus

register = template.Library()

TONES: dict[str, str] = {
    DeliveryStatus.WAITING: "info",
    DeliveryStatus.DELIVERED: "ok",
    DeliveryStatus.GIVEN_UP: "danger",
}


@register.filter
def delivery_tone(status: str) -> str:
    return TONES.get(status, "")
