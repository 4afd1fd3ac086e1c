import csv
import io
import json
from datetime import UTC, datetime
from html import unescape
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.http import QueryDict
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags
from plotly import graph_objects as go

from reservo_site import clock, home
from reservo_site.accounts import tokens
from reservo_site.core.rates import Rate
from review.extraction.doctypes.merge import Part
from review.metrics import documents_for
from review.services.tuning import doctypes
from tests.review.metrics.script import CLAIM, OK, PERCENT, reply

BAD = [
    ("type=nope", "no document type “nope”"),
    ("since=yesterday", "“yesterday” is no date"),
    ("until=9999-12-31", "is no date"),
    ("since=2026-03-02&until=2026-03-01", "before they start"),
    ("version=1", "Choose a document type"),
    ("type=invoice&version=7", "versions 1 to 1"),
    ("type=invoice&version=" + "9" * 30, "no version number"),
]


@pytest.fixture
def get(client_for, analyst):
    client = client_for(analyst)
    return lambda query="", path="/metrics/": client.get(f"{path}?{query}")


@pytest.fixture
def command(monkeypatch, prepared):
    def run(*args):
        call_command("metrics", *args, stdout=(out := io.StringIO()))
        return out.getvalue()

    monkeypatch.setattr(home, "prepare", lambda: None)
    return run


def charts_of(response):
    context = response.context
    if "curve" in context and "overall" not in context:
        return {context["curve"].chart.id: context["curve"].chart}
    curves = [context["overall"], *context["by_field"], *context["by_error_type"]]
    return {curve.chart.id: curve.chart for curve in curves}


def letters(ten, link):
    documents, _description = documents_for(QueryDict(urlsplit(link).query))
    return "".join(letter for letter, document in ten.items() if document in documents)


def test_the_overview_charts_each_failing_field_and_error_type_worst_first(ten, get):
    response = get("by=week")
    found = charts_of(response)
    assert list(found)[:4] == ["overall", "field-amount", "field-rate", "field-limit"]
    assert next(id for id in found if id.startswith("error-")) == "error-format"
    assert all(len(go.Figure(chart.spec).data) == 2 for chart in found.values())
    assert [line["y"] for line in found["overall"].spec["data"]] == [[0.4, None, 0.2], [0.8, None, 0.4]]
    assert "3 of 10 · 95% interval 11%–60%" in " ".join(strip_tags(response.text).split())


def test_one_day_of_runs_is_shown_without_a_chart(read, get):
    read(2, PERCENT, OK)
    response = get()
    assert "data-chart" not in response.text and "These runs fall in one period" in response.text


def test_a_point_leads_to_the_documents_that_failed(ten, get):
    def behind(chart):
        return [[letters(ten, link) for link in line["customdata"]] for line in chart.spec["data"]]

    found = charts_of(get("by=week"))
    assert behind(found["overall"]) == [["cde", "", "fghi"], ["e", "", "fgi"]]
    assert behind(found["field-amount"]) == [["e", "", "fi"], ["e", "", "fi"]]
    assert behind(found["error-format"]) == [["cd", "", ""], ["", "", ""]]
    assert [line[0] for line in behind(charts_of(get("field=rate&by=week"))["field"])] == ["cd", "", "b"]


def test_a_points_link_keeps_the_filters(ten, get):
    links = charts_of(get("type=claim&since=2026-03-03&by=week"))["overall"].links
    assert [letters(ten, link) for link in links] == ["cde", "", "fghi"]
    assert documents_for(QueryDict(urlsplit(links[0]).query))[1].endswith("claim · 2026-03-03 to 2026-03-08")


def test_absence_stands_beside_the_pass_rate(read, get):
    read(2, PERCENT, OK)
    read(3, reply(rate=None))
    response = get("field=rate")
    lines = {line["name"]: line["y"] for line in charts_of(response)["field"].spec["data"]}
    assert lines == {"First attempt": [0, 1], "After retries": [1, 1], "Absent": [0, 1]}
    row = get(path="/metrics/fields/").context["rows"][0]
    assert (row.name, row.rates.first.value, row.rates.last.value, row.rates.absent.value) == ("rate", 0.5, 1, 0.5)


def test_a_version_published_after_the_last_run_is_marked_on_the_axis(ten, get):
    with clock.at(datetime(2026, 4, 20, tzinfo=UTC)):
        doctypes.publish(CLAIM, None, "<b>Say fraction</b>")
    response = get()
    layout = charts_of(response)["overall"].spec["layout"]
    assert [(each["x"], each["text"]) for each in layout["annotations"]] == [("2026-04-20", "claim v2")]
    assert layout["xaxis"]["range"][1] > "2026-04-20"
    assert "&lt;b&gt;Say fraction" in get(path="/metrics/fields/").text


def test_a_published_version_stands_beside_the_one_before_it(ten, read, get):
    with clock.at(datetime(2026, 3, 19, tzinfo=UTC)):
        for _ in range(2):
            doctypes.publish(CLAIM, None)
    read(20, OK)
    published = get(path="/metrics/fields/").context["published"]
    found = [(str(version), before, after) for version, before, after in published]
    assert sorted(found) == [("claim v2", Rate(2, 9), Rate(0, 0)), ("claim v3", Rate(2, 9), Rate(1, 1))]


@pytest.mark.parametrize(("description", "told"), [("", False), ("As a fraction", True)])
def test_a_hotspot_mentions_a_new_version_only_if_it_concerns_the_field(read, get, description, told):
    for _ in range(5):
        read(2, PERCENT, OK)
    rate = CLAIM.by_name["rate"].model_dump(mode="json") | {"description": description}
    doctypes.publish(Part("fields", "rate").replaced(CLAIM, rate), None)
    read(3, PERCENT, OK)
    assert ("Under claim v2 it passes at once in 0%" in get().text) == told


def test_a_hotspot_quotes_the_value_as_text_and_links_admins_to_the_editor(read, get, client_for, admin):
    for _ in range(5):
        read(2, reply(rate=("Rate: 21%", "<i>{21}</i>")), OK)
    assert "the usual value is <code>&lt;i&gt;{21}&lt;/i&gt;</code>" in get().text
    assert "/doctypes/claim/fields/rate/" not in get().text
    assert "/doctypes/claim/fields/rate/" in client_for(admin).get("/metrics/").text


def test_queries_do_not_grow_with_the_runs(ten, read, get):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            get()
        return len(captured)

    before = queries()
    for day in range(19, 29):
        read(day, OK)
    assert queries() == before


def test_empty_states_and_roles(get, client_for, reviewer):
    assert "Nothing to measure yet" in get().text
    assert "No finished run matches" in get("engine=%00").text
    assert [client_for(reviewer).get(path).status_code for path in ("/metrics/", "/metrics/metrics.csv")] == [403, 403]


def test_choosing_another_type_drops_the_old_ones_version(get):
    assert get("was=invoice&type=receipt&version=3&field=x&by=").url == "/metrics/?type=receipt"
    assert get("was=invoice&type=invoice&version=1").url == "/metrics/?type=invoice&version=1"


@pytest.mark.parametrize(("query", "cause"), BAD)
def test_bad_filters_name_their_cause(get, query, cause):
    for response in get(query), get(query, "/metrics/metrics.csv"):
        assert response.status_code == 400
        assert cause in unescape(response.text)
    documents, description = documents_for(QueryDict(query))
    assert (list(documents), cause in description) == ([], True)


def test_the_command_the_api_and_the_csv_agree(ten, command, get, analyst, reviewer):
    def api(user, query=""):
        return Client().get(
            f"/api/v1/metrics?{query}", headers={"Authorization": f"Bearer {tokens.issue(user, 't')[1]}"}
        )

    printed, served = json.loads(command("--json", "--type", "claim")), api(analyst, "type=claim").json()
    assert printed["runs"] == 9
    assert printed | {"queue": None} == served | {"queue": None}
    text = get("by=week", "/metrics/metrics.csv").text
    assert text == command("--csv") == api(analyst, "format=csv").text
    rows = {tuple(row[:3]): row[3:] for row in csv.reader(io.StringIO(text))}
    assert rows["all", "field", "rate"] == ["6", "8", "0.75", "9", "9", "1.0", "1", "9", "0", "0"]
    assert rows["2026-03-09", "overall", ""][:3] == ["0", "0", ""]
    assert (api(reviewer).status_code, api(analyst, "since=x").status_code) == (403, 422)


def test_the_command_for_people(ten, command):
    assert "First attempt: 30% (3 of 10) pass" in command()
    assert command("--since", "2027-01-01") == "No finished run matches.\n"
    with pytest.raises(CommandError, match="no document type"):
        command("--type", "nope")
