from django.urls import include, path

urlpatterns = [
    path("", include("review.views.queue.urls")),
    path("documents/<int:document_id>/", include("review.views.document.urls")),
    path("documents/<int:document_id>/split/", include("review.views.split")),
    path("", include("review.views.export.urls")),
    path("", include("review.views.suppliers.urls")),
    path("", include("review.views.lessons")),
    path("", include("review.views.samples")),
    path("", include("review.views.sources")),
    path("", include("review.views.webhooks")),
    path("doctypes/", include("review.views.doctypes.urls")),
]
