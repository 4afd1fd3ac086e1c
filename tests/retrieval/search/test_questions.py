"""Questions that are off topic, misspelt, in several parts, or saved."""

import pytest

from retrieval.search import search_with_retry
from retrieval.search.loop.memory import Saved, position_of
from retrieval.search.loop.parts import parts_of
from retrieval.search.loop.retry import Loop
from retrieval.search.options import Options
from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.spelling import Speller


def test_a_hit_that_covers_little_of_the_question_is_off_topic_and_not_retried(handbook):
    search = search_with_retry(handbook, "Do members get a gym subsidy or a pension?").as_json()
    [attempt] = search["attempts"]
    assert (attempt["verdict"], search["outcome"], len(search["results"])) == ("off_topic", "exhausted", 3)
    assert "gym, subsidy, pension" in attempt["doubt"]


def test_a_pointer_that_is_off_topic_lends_no_credit_to_its_target(index_of):
    index = index_of({"a.md": "## Staff\nSee [this](b.md).", "b.md": "Badges are blue."})
    assert search_with_retry(index, "staff").outcome == "passed"
    assert search_with_retry(index, "staff pension contributions").outcome == "exhausted"


def test_a_slip_among_right_words_is_corrected(index_of):
    index = index_of({"a.md": "Rooms and more rooms.", "b.md": "Large rooms have projectors."})
    search = search_with_retry(index, "Do rooms have projetcors?")
    assert [attempt.verdict for attempt in search.attempts] == ["off_topic", "content"]
    assert search.attempts[1].query == "Do rooms have projectors?"


@pytest.mark.parametrize(
    ("question", "retry"), [("time sheet deadline", "timesheet deadline"), ("sendTheForm", "send The Form")]
)
def test_words_are_joined_or_parted_as_the_collection_has_them(index_of, question, retry):
    index = index_of({"a.md": "The timesheet deadline is Friday.", "b.md": "Send the form.", "c.md": "No deadline."})
    search = search_with_retry(index, question)
    assert (search.attempts[-1].query, search.outcome) == (retry, "passed")


@pytest.mark.parametrize(
    ("language", "typed", "known", "is_corrected"),
    [
        ("en", "recieve", "receive", True),
        ("en", "refumd", "refund", True),
        ("en", "calandar", "calendar", True),
        ("en", "fone", "phone", True),
        ("en", "smoke", "spoke", False),
        ("en", "brother", "bother", False),
        ("en", "cell", "sell", False),
        ("es", "bacasiones", "vacaciones", True),
        ("es", "orario", "horario", True),
        ("es", "paro", "pago", False),
    ],
)
def test_what_counts_as_a_slip(language, typed, known, is_corrected):
    assert Speller({known: 1}, language).correct(typed) == (known if is_corrected else None)


@pytest.mark.parametrize(
    ("language", "question", "parts"),
    [
        ("en", "How long is lunch, and who pays the bill?", ["How long is lunch", "who pays the bill?"]),
        ("en", "Is there parking? And can I bring a dog?", ["Is there parking?", "can I bring a dog?"]),
        ("en", "sick days and also jury duty", ["sick days", "jury duty"]),
        ("en", "What is the bonus and who approves it?", ["What is the bonus", "who approves it? (bonus)"]),
        ("es", "¿Cuánto dura la baja y quién la paga?", ["¿Cuánto dura la baja", "quién la paga? (dura baja)"]),
        ("es", "¿Hay comedor? ¿y aparcamiento?", ["¿Hay comedor?", "aparcamiento?"]),
        ("en", "What are the terms and conditions?", None),
        ("en", "I was ill and what I sent got lost", None),
        ("en", "Can I park? Thanks.", None),
        ("en", "Who is in charge, and why?", None),
        ("en", "What fee? " * 6, None),
        ("es", "¿Puedo irme y que me paguen?", None),
    ],
)
def test_which_questions_have_parts(language, question, parts):
    assert parts_of(question, Analyzer(language)) == (parts or [question])


def test_each_part_has_the_whole_cap_and_its_best_hit_comes_first(handbook):
    question = "What is Reservo's cancellation policy, and is there Wi-Fi for visitors?"
    search = search_with_retry(handbook, question, max_attempts=2).as_json()
    assert [len(part["attempts"]) for part in search["parts"]] == [2, 2]
    assert [hit["chunk_id"] for hit in search["results"][:2]] == ["cancellation-policy-000", "equipment-policy-001"]
    assert (search["query"], search["outcome"], len(search["results"])) == (question, "passed", 3)


def test_one_unanswered_part_leaves_the_question_unanswered(handbook):
    search = search_with_retry(handbook, "Can I order a vegan lunch? Is there a pension?")
    assert [each.outcome for each in (*search.parts, search)] == ["passed", "exhausted", "exhausted"]


def saved_in(index, question, chunk_id):
    chunk = next(chunk for chunk in index.chunks if chunk.chunk_id == chunk_id)
    return Saved(question, chunk.doc_id, chunk_id, chunk.heading, chunk.text)


@pytest.mark.parametrize(
    ("question", "is_recalled"),
    [
        ("when can PRO members cancel free of charge", True),
        ("As a pro member, when is cancelling free of charge?", True),
        ("When can pro members cancel for free?", True),
        ("When can pro membres cancel free of charge?", True),
        ("When can enterprise members cancel free of charge?", False),
        ("When can pro members not cancel free of charge?", False),
        ("Where can pro members cancel free of charge?", False),
        ("When can 20 pro members cancel free of charge?", False),
        ("Who are members?", False),
    ],
)
def test_a_saved_chunk_answers_close_rewordings_only(handbook, question, is_recalled):
    saved = saved_in(handbook, "When can pro members cancel free of charge?", "cancellation-policy-001")
    search = Loop(handbook, Options(), [saved]).run_in_parts(question)
    assert search.attempts[0].saved_as == (saved.question if is_recalled else None)


ANSWER, OTHER = "Dogs may come on Fridays if they are calm.", "The kitchen closes at five every single day."


@pytest.mark.parametrize(
    ("edited", "position"),
    [
        (f"## Hours\nAt nine.\n## Rules\n{OTHER}\n\n{ANSWER}", 1),
        (f"## Rules\n{OTHER}\n\nCalm dogs may come on Mondays.", 0),
        (f"## Rules\n{OTHER}\n## Pets\n{ANSWER}", 1),
        (f"## Rules\n{OTHER}", None),
        (f"## Rules\n{OTHER}\n\nChildren may come on Fridays if they are calm.", None),
    ],
)
def test_a_saved_question_follows_its_paragraph_or_has_none(index_of, edited, position):
    saved = saved_in(index_of({"a.md": f"## Rules\n{OTHER}\n\n{ANSWER}"}), "Can I bring my dog?", "a-000")
    assert position_of(index_of({"a.md": edited}), saved) == position
