from django.urls import path

from review.views.metrics import page

urlpatterns = [
    path("metrics/", page.page, name="metrics"),
    path("metrics/metrics.csv", page.download, name="metrics_csv"),
]
