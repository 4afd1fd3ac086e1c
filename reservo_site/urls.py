from django.urls import include, path

from reservo_site import views
from reservo_site.api import api

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("assets/plotly-<str:version>.min.js", views.plotly_script, name="plotly_script"),
    path("api/v1/", api.urls),
    path("", include("reservo_site.accounts.urls")),
    path("", include("review.urls")),
    path("", include("review.views.metrics.urls")),
    path("findings/", include("review.findings.urls")),
    path("playground/", include("retrieval.urls")),
]
