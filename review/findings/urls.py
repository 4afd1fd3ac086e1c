from django.urls import path

from review.findings.views import contexts, criteria, imports, report, triage

app_name = "findings"
urlpatterns = [
    path("", triage.findings, name="triage"),
    path("<int:pk>/", triage.finding, name="finding"),
    path("import/", imports.upload, name="import"),
    path("import/<int:pk>/undo/", imports.undo_import, name="undo_import"),
    path("schema.json", imports.schema, name="schema"),
    path("samples/remove/", imports.remove_samples, name="remove_samples"),
    path("report/", report.overview, name="report"),
    path("report/pattern/", report.pattern, name="pattern"),
    path("criteria/", criteria.listing, name="criteria"),
    path("criteria/write/", criteria.write, name="write"),
    path("criteria/reach/", criteria.reach, name="reach"),
    path("criteria/<int:pk>/withdraw/", criteria.withdraw, name="withdraw"),
    path("contexts/", contexts.listing, name="contexts"),
    path("contexts/<int:pk>/", contexts.listing, name="context"),
    path("contexts/<int:pk>/first/", contexts.put_first, name="put_first"),
    path("contexts/<int:pk>/delete/", contexts.delete, name="delete_context"),
]
