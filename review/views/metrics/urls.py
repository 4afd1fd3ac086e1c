from django.urls import path

from review.views.metrics import page
from review.views.metrics.questions import OVERVIEW, QUESTIONS

urlpatterns = [
    path("metrics/", page.page, {"question": OVERVIEW}, name="metrics"),
    path("metrics/metrics.csv", page.download, name="metrics_csv"),
    *(path(f"metrics/{name}/", page.page, {"question": name}) for name in QUESTIONS if name != OVERVIEW),
]
