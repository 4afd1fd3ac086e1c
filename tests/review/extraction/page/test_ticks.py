import json

import pytest

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.doctypes.schema import DocType
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.scripted import CASES, answers, codes, run, source_of

TICKS = CASES / "ticks"
FORM = DocType.from_json(
    {
        "name": "claim",
        "fields": [
            {
                "name": "cause",
                "kind": "choice",
                "labels": ["Cause"],
                "choices": ["Fire", "Theft", "Storm", "Burst pipe"],
            },
            {"name": "police", "kind": "boolean", "labels": ["Police notified", "Policía avisada"]},
            {"name": "urgent", "kind": "boolean", "labels": ["Urgent"]},
        ],
    }
)


def read_form(text):
    return loop.run(source_of(text), FORM, LocalEngine())


@pytest.mark.parametrize("line", (TICKS / "gold.jsonl").read_text("utf-8").splitlines())
def test_claim_forms(line):
    gold = json.loads(line)
    doc_type = DocType.from_json(json.loads((TICKS / "doctype.json").read_text("utf-8")))
    done = loop.run(Source([read((TICKS / gold["file"]).read_bytes(), gold["file"])]), doc_type, LocalEngine())
    assert {name: done.result.values[name] for name in gold["fields"]} == gold["fields"]
    assert (done.outcome == "approved") == (gold["status"] == "approved")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Cause: ☐ Fire ☒ Theft ☐ Storm", {"cause": "Theft"}),
        ("Cause: Fire ☐ Theft ☒ Storm ☐", {"cause": "Theft"}),
        ("Cause: Other ☐  Fire ☒  Theft ☐", {"cause": "Fire"}),
        ("Cause (tick one)  ( ) Fire  (x) Burst pipe  ( ) Other", {"cause": "Burst pipe"}),
        ("Cause:\n[ ] Fire\n[ ] Theft\n[X] Storm\n[ ] Other: ______", {"cause": "Storm"}),
        ("Cause: ○ Fire  ○ Theft\n● Storm", {"cause": "Storm"}),
        ("Cause:\nFire ☐\nOther ☐\nStorm ☑", {"cause": "Storm"}),
        ("Cause: Not fire; storm", {"cause": "Storm"}),
        ("Cause: Fire, not theft", {"cause": "Fire"}),
        ("Police notified? ☐ Yes ☒ No  Urgent? ☒ Yes ☐ No", {"police": False, "urgent": True}),
        ("Police notified  Yes ☐  No ☐\nUrgent  Yes ☒  No ☐", {"urgent": True}),
        ("Policía avisada:\n☒ Sí\n☐ No", {"police": True}),
        ("☐ Police notified  ☒ Urgent", {"police": False, "urgent": True}),
        ("Police notified ☒  Urgent ☐", {"police": True, "urgent": False}),
        ("[x] Police notified\n[ ] Urgent", {"police": True, "urgent": False}),
        ("Urgent: ☒", {"urgent": True}),
        ("Cause: ☐ Fire  ☐ Theft\nPolice notified: Yes / No\nUrgent: Yes  No", {}),
        ("Cause: Fire or Theft", {}),
    ],
)
def test_the_chosen_option_is_read(text, values):
    done = read_form(text)
    assert done.result.values == {"cause": None, "police": None, "urgent": None} | values
    assert done.outcome == "approved"


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("Cause: ☒ Fire  ☒ Theft", "cause"),
        ("Cause:\n☒ Fire\n☐ Theft\n☒ Other", "cause"),
        ("Cause: ☐ Fire  ☐ Theft  ☒ Other", "cause"),
        ("Cause: Fire ✓ Theft", "cause"),
        ("Police notified: ☒ Yes  ☒ No", "police"),
        ("Police notified  ☐  ☒", "police"),
        ("Police notified ☐ Yes ☐ No Injured ☒ Yes ☐ No", "police"),
    ],
)
def test_ticks_that_make_no_answer_go_to_a_person(text, field):
    result = read_form(text).result
    assert (result.values[field], codes(result)) == (None, {(field, "no_answer")})


@pytest.mark.parametrize("quotes_the_line", [True, False])
@pytest.mark.parametrize(
    ("text", "field", "word", "value"),
    [
        ("Cause: ☐ Fire  ☒ Theft", "cause", "Fire", "Fire"),
        ("Cause: ☒ Fire  ☒ Theft", "cause", "☒ Fire", "Fire"),
        ("Cause: Fire ☐  Theft ☐", "cause", "Fire", "Fire"),
        ("Cause: Not fire; storm", "cause", "fire", "Fire"),
        ("Police notified: ☐ Yes  ☒ No", "police", "☒", "true"),
        ("Police notified: Yes / No", "police", "No", "false"),
        ("☐ Police notified  ☒ Urgent", "police", "☒", "true"),
    ],
)
def test_no_engine_gets_an_unchosen_option_approved(text, field, word, value, quotes_the_line):
    reply = answers(FORM, **{field: (text if quotes_the_line else word, value)})
    assert field in {error.field for error in run(text, reply, doc_type=FORM).result.errors}


def test_any_engines_ticked_option_passes_and_is_not_absent():
    text = "Cause: ☐ Fire  ☒ Theft"
    assert run(text, answers(FORM, cause=("☒ Theft", "Theft")), doc_type=FORM).outcome == "approved"
    assert codes(run(text, answers(FORM), doc_type=FORM).result) == {("cause", "overlooked")}
