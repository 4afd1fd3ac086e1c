from django.urls import path

from review.metrics import views

urlpatterns = [
    path("metrics/", views.page, name="metrics"),
    path("metrics/metrics.csv", views.download, name="metrics_csv"),
]
