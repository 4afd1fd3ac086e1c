from django.urls import path

from review.views.export import batches, layouts

urlpatterns = [
    path("export/", batches.page, name="export"),
    path("export/batches/", batches.make_batch, name="export_new"),
    path("export/batches/<int:batch_id>.<slug:format>", batches.batch, name="export_batch"),
    path("export/layouts/new/", layouts.editor, name="new_layout"),
    path("export/layouts/<int:layout_id>/", layouts.editor, name="layout"),
]
