from django.urls import path

from retrieval.views import browse, collections, questions, ranking, search

app_name = "playground"

urlpatterns = [
    path("", search.search, name="search"),
    path("settings/", search.save_options, name="save_options"),
    path("ranking/", ranking.choose, name="ranking"),
    path("ranking/progress/", ranking.progress, name="progress"),
    path("documents/", browse.documents, name="documents"),
    path("documents/chunks/", browse.document, name="document"),
    path("documents/pointers/", browse.pointers, name="pointers"),
    path("documents/broken/", browse.broken, name="broken"),
    path("documents/<int:pk>/remove/", collections.remove_document, name="remove_document"),
    path("unanswered/", questions.unanswered, name="unanswered"),
    path("unanswered/add/", questions.mark_unhelpful, name="mark_unhelpful"),
    path("unanswered/<int:pk>/", questions.set_state, name="set_state"),
    path("saved/", questions.saved, name="saved"),
    path("saved/add/", questions.save_question, name="save_question"),
    path("saved/<int:pk>/remove/", questions.forget_question, name="forget_question"),
    path("rates/", questions.rates, name="rates"),
    path("collections/", collections.overview, name="collections"),
    path("collections/replace/", collections.choose_replaced, name="choose_replaced"),
    path("collections/delete/", collections.delete, name="delete"),
]
