from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection, models
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reservo_site.config import Config
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import ErrorType
from review.models import Document
from review.queries import selection
from review.services.reviewing import claims
from review.services.tuning import doctypes
from review.views.queue import labels
from tests.support.crowd import listed, waiting
from tests.support.documents import add, add_case

LISTS = [*(f"/queue/?tab={tab}" for tab in selection.TABS), "/queue/?q=pdf&error=rule&type=invoice", "/documents/"]


@pytest.fixture
def get(reviewer, client_for):
    return client_for(reviewer).get


def test_each_tab_has_its_own_documents(get, configure):
    configure(spot_check_share=1)
    documents = add_case("total-no-cuadra"), add_case("contrato-con-anexo"), add(b""), add_case("factura-correcta")
    for tab, document in zip(selection.TABS, documents, strict=True):
        assert listed(get(f"/queue/?tab={tab}")) == [document.pk]
    assert "Empty file" in get("/queue/?tab=failed").text
    assert listed(get("/documents/")) == [document.pk for document in reversed(documents)]
    assert listed(get("/documents/?status=failed")) == [documents[2].pk]
    assert listed(get("/documents/?spot_check=pending")) == [documents[3].pk]
    assert listed(get("/documents/?runs=1&type=contract")) == [documents[1].pk]


@pytest.mark.parametrize("query", ["garcia", "GARCÍA ñandú", "f2026/77", "1.250,00", "1,250.00", "scan_9", "#{}"])
@pytest.mark.parametrize("path", ["/queue/", "/documents/"])
def test_search_ignores_case_accents_and_punctuation(get, path, query):
    waiting(1, issuer="Other", number="5", total="9.00")
    (wanted,) = waiting(1, name="Scan 9.pdf", issuer="García y Ñandú", number="F-2026-77", total="1250.00")
    assert listed(get(path, {"q": query.format(wanted.pk)})) == [wanted.pk]


def test_filters(get, reviewer, admin):
    (plain,) = waiting(1)
    (dated,) = waiting(1, error=("conflict", "issue_date"), assignee=reviewer)
    dated.errors.create(type="rule", field="subtotal")
    long_ago = timezone.now() - timedelta(days=4)
    (old,) = waiting(1, type_version=doctypes.live_version("receipt"), status_since=long_ago, assignee=admin)
    for query, expected in {
        "type=receipt": [old],
        "error=conflict": [dated],
        "field=stated_total": [plain, old],
        "error=conflict&field=subtotal": [],
        "assignee=:me": [dated],
        "assignee=:none": [plain],
        "assignee=admin": [old],
        "age=3d": [old],
        "age=-1h": [plain, dated],
    }.items():
        assert listed(get(f"/queue/?{query}")) == [document.pk for document in expected], query


@pytest.mark.parametrize("value", ["\0", "%", "9" * 40, "²²²d", "x" * 5000, "<b>no</b>"])
def test_a_filter_that_cannot_be_read_selects_nothing(get, value):
    waiting(1)
    for path, names in ("/queue/", selection.QUEUE_FILTERS), ("/documents/", selection.LIST_FILTERS):
        for name in names:
            response = get(path, {name: value, "page": value, "tab": value})
            assert listed(response) == [] and "<b>no" not in response.text, name


def test_pages_keep_the_filters_and_hold_each_document_once(get):
    documents = waiting(51)
    first, second = get("/queue/?error=rule"), get("/queue/?error=rule&page=2")
    assert "?error=rule&amp;page=2" in first.text
    assert listed(first) + listed(second) == [document.pk for document in documents]


def fill(count, holder):
    version = {"assignee": holder, "twin": waiting(1)[0]}
    for document in waiting(count, **version) + waiting(count, status="needs_input", **version):
        claims.claim(document.pk, holder)
    waiting(count, status="failed", failure_code="outage", type_version=None, chosen_type=doctypes.chosen("receipt"))
    waiting(count, status="approved", open_errors=0, revision=1, spot_check="pending", decided_by=holder)


def queries_of(get, url):
    with CaptureQueriesContext(connection) as captured:
        assert listed(get(url))
    return [query["sql"] for query in captured]


@pytest.mark.parametrize("url", LISTS)
def test_lists_take_a_fixed_number_of_queries_and_load_no_long_columns(get, admin, url):
    fill(1, admin)
    few = queries_of(get, url)
    fill(55, admin)
    many = queries_of(get, url)
    assert len(many) <= len(few)
    long_columns = [
        f'"{model._meta.db_table}"."{field.column}"'
        for model in apps.get_app_config("review").get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, models.TextField | models.JSONField)
    ]
    assert '"review_sheet"."engine_json"' in long_columns
    assert [column for column in long_columns if any(column in sql for sql in many)] == []


def claim_type(title):
    fields = [{"name": "amt", "title": title, "kind": "money", "description": "Amount claimed"}]
    return doctypes.publish(DocType.from_json({"name": "claim", "fields": fields}), None)


@pytest.mark.parametrize("url", ["/queue/", "/documents/"])
def test_a_custom_field_goes_by_the_title_in_its_documents_version(get, url):
    waiting(1)
    plain = queries_of(get, url)
    for title in ("Sum claimed", "Amount claimed"):
        waiting(1, error=("absent", "amt"), type_version=claim_type(title))
    page = get(url).text
    assert " Sum claimed" in page and " Amount claimed" in page and " Amt" not in page
    assert (">Amount claimed</option>" in page) == (url == "/queue/")
    again = queries_of(get, url)
    assert len(again) == len(plain) and not any('"definition"' in sql for sql in again)


def test_empty_states_say_what_to_do(get, analyst, client_for):
    assert "drop them on this page" in get("/queue/").text
    assert "once a reviewer has uploaded" in client_for(analyst).get("/documents/").text
    add_case("factura-correcta")
    assert "Nothing to review" in get("/queue/").text
    assert "Search all documents" in get("/queue/?q=sala").text


def test_names_stay_text(get):
    waiting(1, name='"><script>a</script>', issuer="<script>b</script>", number="<script>c")
    assert all("<script>" not in get(url).text for url in ("/queue/", "/documents/", "/documents/upload/status/?id=1"))


def test_every_code_has_its_words():
    assert labels.ERROR_TYPES.keys() == set(ErrorType)
    assert set(selection.CLAUDE_FAULTS) == labels.CLAUDE_ADVICE.keys() <= labels.FAILURES.keys()


def test_totals_are_written_as_the_readers_language_writes_them(reviewer, client_for):
    add_case("total-no-cuadra")
    for language, total in {"en": "1,250.00", "es": "1.250,00"}.items():
        assert total in client_for(reviewer).get("/queue/", headers={"Accept-Language": language}).text


def test_one_automatic_approval_in_twenty_is_a_spot_check_by_default(prepared, configure, monkeypatch):
    configure(spot_check_share=Config.model_fields["spot_check_share"].default)
    for name, drawn in {"factura-correcta": 0.049, "retencion": 0.051, "total-no-cuadra": 0}.items():
        monkeypatch.setattr("random.random", lambda drawn=drawn: drawn)
        add_case(name)
    assert [each.name for each in Document.objects.filter(selection.TABS["spot"])] == ["factura-correcta.txt"]
