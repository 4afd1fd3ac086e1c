from django.urls import include, path

urlpatterns = [
    path("", include("review.views.export")),
    path("", include("review.views.webhooks")),
]
