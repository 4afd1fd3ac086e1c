from django.urls import path

from review.views.document import files, page

urlpatterns = [
    path("", page.document, name="document"),
    path("claim/", page.claim, name="document_claim"),
    path("status/", page.status, name="document_status"),
    path("upcoming/", files.upcoming, name="document_upcoming"),
    path("files/<int:position>/", files.original, name="document_file"),
    path("files/<int:position>/pages/<int:number>.jpg", files.image, name="document_page"),
    path("files/<int:position>/pages/<int:number>.json", files.words, name="document_words"),
]
