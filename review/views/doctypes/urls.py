from django.urls import include, path

from review.views.doctypes import editors, examples, history, publishing, types

app_name = "doctypes"

# No field or rule has a hyphen in its name, and no type's name starts with an underscore.
of_a_type = [
    path("", types.fields, name="fields"),
    path("move/", types.move, name="move"),
    path("fields/add-field/", editors.field, name="new_field"),
    path("fields/<slug:field>/", editors.field, name="field"),
    path("fields/<slug:field>/suggestions/", editors.suggest, name="suggest"),
    path("fields/<slug:table>/move/", types.move, name="move"),
    path("fields/<slug:table>/columns/add-column/", editors.field, name="new_field"),
    path("fields/<slug:table>/columns/<slug:field>/", editors.field, name="column"),
    path("fields/<slug:table>/columns/<slug:field>/suggestions/", editors.suggest, name="suggest"),
    path("examples/", examples.overview, name="examples"),
    path("examples/describe/", examples.describe, name="describe"),
    path("examples/<int:number>/", examples.example, name="example"),
    path("examples/<int:number>/remove/", examples.remove, name="remove_example"),
    path("examples/<int:number>/pages/<int:position>.jpg", examples.image, name="example_page"),
    path("rules/", types.rules, name="rules"),
    path("rules/add-rule/", editors.rule, name="new_rule"),
    path("rules/try-check/", editors.check, name="check"),
    path("rules/<slug:rule>/", editors.rule, name="rule"),
    path("settings/", editors.settings, name="settings"),
    path("prompt/", types.prompt, name="prompt"),
    path("try/", types.try_file, name="try"),
    path("export/", types.export, name="export"),
    path("delete/", types.delete, name="delete"),
    path("draft/", publishing.draft, name="draft"),
    path("draft/publish/", publishing.publish, name="publish"),
    path("draft/discard/", publishing.discard, name="discard"),
    path("draft/new-fields/", publishing.add_new_fields, name="new_fields"),
    path("draft/catch-up/", publishing.catch_up, name="catch_up"),
    path("replays/", publishing.start_replay, name="start_replay"),
    path("replays/<int:number>/", publishing.replay, name="replay"),
    path("versions/", history.history, name="history"),
    path("versions/<int:number>/", history.version, name="version"),
    path("versions/<int:number>/export/", history.export, name="export"),
    path("versions/<int:number>/roll-back/", history.roll_back, name="roll_back"),
    path("rerun/", history.rerun, name="rerun"),
]

urlpatterns = [
    path("", types.index, name="index"),
    path("_new/", types.create, name="new"),
    path("_import/", types.import_file, name="import"),
    path("<slug:name>/", include(of_a_type)),
]
