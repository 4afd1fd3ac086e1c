from django.urls import path

from review.views.queue import actions, documents, tabs, upload

urlpatterns = [
    path("queue/", tabs.queue_page, name="queue"),
    path("queue/next/", tabs.open_next, name="queue_next"),
    path("queue/bulk/", actions.bulk_action, name="queue_bulk"),
    path("documents/", documents.document_list, name="documents"),
    path("documents/upload/", upload.upload, name="upload"),
    path("documents/upload/status/", upload.statuses, name="upload_status"),
]
