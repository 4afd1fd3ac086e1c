from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.utils import timezone

from reservo_site.core.messages import Problem
from reservo_site.core.rates import Rate
from review.extraction.doctypes.merge import Part
from review.extraction.evaluation.compare import Summary
from review.models import Draft, Replay, ReplayItem
from review.queries.replay_report import Report
from review.services.reviewing import decisions, deletion
from review.services.tuning import doctypes, drafts, replay_cost, replays, trials
from tests.support.claim_type import DOC_TYPE, claim, correct, edit, text, working
from tests.support.claude_server import error, message
from tests.support.documents import add
from tests.support.scripted import answers

pytestmark = pytest.mark.usefixtures("live")
PAST = timezone.now() - timedelta(hours=1)


class Killed(BaseException):
    pass


def start(user, **options):
    return replays.start("claim", user, working().stamp, **options)


def report_of(replay):
    return Report(Replay.objects.get(pk=replay.pk))


def replayed(user, **options):
    replay = start(user, **options)
    replays.work(replay.pk)
    return report_of(replay)


def reasons(report):
    return {item.document.name: (found.verdict, found.reasons) for item, found in report.replayed}


def test_a_missing_label_fixes_documents(admin):
    claim(100), claim(200, "Sum sought"), correct(claim(300, "Sum sought"), admin, amount="300")
    edit(admin, "amount", labels=["Claimed", "Sum sought"])
    report = replayed(admin)
    assert reasons(report) == {
        "claim-100.txt": ("same", []),
        "claim-200.txt": ("fixed", ["passes"]),
        "claim-300.txt": ("fixed", ["passes", "agrees"]),
    }
    assert (report.replay.status, report.summary.conclusion) == ("done", "helps")
    assert report.summary.passed == report.summary.passed_first == (Rate(1, 3), Rate(3, 3))
    assert report.summary.agreement == (Rate(2, 3), Rate(3, 3))
    assert [(shift.name, shift.absence) for shift in report.shifts] == [("amount", (Rate(2, 3), Rate(0, 3)))]


def test_passing_with_a_wrong_value_is_broken(admin):
    correct(claim(300, "Sum sought", "Excess: 50.00 EUR"), admin, amount="300")
    edit(admin, "amount", labels=["Excess"])
    report = replayed(admin)
    assert reasons(report) == {"claim-300.txt": ("broken", ["slips"])}
    assert report.summary.passed == report.summary.wrongly_approved == (Rate(0, 1), Rate(1, 1))
    assert report.summary.conclusion == "hurts"


def test_a_fix_that_no_reviewer_confirms_is_only_promising(admin):
    claim(300, "Sum sought", "Excess: 50.00 EUR")
    edit(admin, "amount", labels=["Excess"])
    report = replayed(admin)
    assert report.summary.conclusion == "promising"
    assert "Excess" in report.replayed[0].comparison.values[0].quote


@pytest.mark.parametrize(("fixed", "broken", "chance"), [(5, 0, True), (6, 0, False), (8, 2, True), (9, 1, False)])
def test_a_small_difference_may_be_chance(fixed, broken, chance):
    outcomes = [SimpleNamespace(verdict=verdict) for verdict in ["fixed"] * fixed + ["broken"] * broken + ["same"]]
    assert Summary(outcomes).may_be_chance == chance


def test_turning_claude_off_stops_its_replay(admin, request, configure):
    claim(100)
    edit(admin, "limit", title="Cover")
    server = request.getfixturevalue("claude_on")
    replay = start(admin)
    configure(engine="local")
    replays.work(replay.pk)
    assert (report_of(replay).replay.status, server.requests) == ("failed", [])


def test_a_lost_label_breaks_documents(admin):
    claim(100)
    edit(admin, "amount", labels=["Sum sought"])
    assert reasons(replayed(admin))["claim-100.txt"] == ("broken", ["fails", "differs"])


def test_passing_by_leaving_a_value_out_is_no_fix(admin):
    assert claim(950).status == "needs_review"
    edit(admin, "limit", labels=[])
    report = replayed(admin)
    assert reasons(report) == {"claim-950.txt": ("changed", ["dropped"])}
    assert report.summary.conclusion == "unconfirmed"


def test_approving_what_a_reviewer_rejected_is_broken(admin):
    decisions.reject(claim(950).pk, admin, "Over the limit")
    rule = Part("rules", "within_limit")
    drafts.change("claim", admin, rule, None, rule.stamp(DOC_TYPE))
    assert reasons(replayed(admin)) == {"claim-950.txt": ("broken", ["slips"])}


def test_a_new_field_and_a_new_kind_have_no_reviewers_values(admin):
    correct(claim(300, "Sum sought", "Excess: 50.00 EUR"), admin, amount="300")
    edit(admin, "excess", kind="money", labels=["Excess"])
    edit(admin, "filed", kind="text")
    ((_, found),) = replayed(admin).replayed
    assert found.reviewed == {"amount", "limit"}
    assert found.verdict == "changed"


def test_a_type_that_would_no_longer_be_recognised_is_broken(admin):
    doctypes.publish(DOC_TYPE.model_copy(update={"titles": ("Insurance request",)}), admin)
    assert add(text(100).replace("claim", "request"), "claim-100.txt", None).type_version.doc_type.name == "claim"
    doctypes.publish(DOC_TYPE.model_copy(update={"name": "appeal", "titles": ()}), admin)
    edit(admin, "", "settings", titles=[])
    assert reasons(replayed(admin)) == {"claim-100.txt": ("broken", ["unrecognised"])}


def test_scope_and_size_choose_the_documents(admin):
    claim(100)
    claim(200, "Sum sought"), correct(claim(300, "Sum sought"), admin, amount="300"), claim(400)
    edit(admin, "limit", title="Cover")
    assert set(reasons(replayed(admin, size=2))) == {"claim-400.txt", "claim-300.txt"}
    assert set(reasons(replayed(admin, scope="troubled"))) == {"claim-200.txt", "claim-300.txt"}
    assert set(reasons(replayed(admin, scope="reviewed"))) == {"claim-300.txt"}


def test_a_replay_writes_only_its_own_rows(admin):
    def everything_else():
        models = set(apps.get_app_config("review").get_models()) - {Replay, ReplayItem}
        return {model: list(model.objects.order_by("pk").values()) for model in models}

    claim(100), claim(200, "Sum sought")
    edit(admin, "amount", labels=["Sum sought"])
    before = everything_else()
    assert replayed(admin).progress == Rate(2, 2)
    assert everything_else() == before


def test_it_keeps_the_draft_that_it_started_with(admin):
    claim(200, "Sum sought")
    edit(admin, "amount", labels=["Sum sought"])
    replay = start(admin)
    with pytest.raises(Problem, match="is running"):
        start(admin)
    drafts.discard("claim", admin, working().stamp)
    replays.work(replay.pk)
    assert report_of(replay).summary.verdicts == {"fixed": 1}


@pytest.fixture
def before_each(monkeypatch):
    """Calls a function with each document's name before it is replayed."""
    real = trials.on_document

    def install(call):
        monkeypatch.setattr(trials, "on_document", lambda doc, replay: (call(doc.name), real(doc, replay))[1])

    return install


def let_leases_run_out():
    ReplayItem.objects.exclude(lease_until=None).update(lease_until=PAST)
    Replay.objects.update(woken_at=PAST)


@pytest.mark.parametrize(("kills", "failures"), [(1, 0), (3, 1)])
def test_it_goes_on_after_a_killed_worker_up_to_a_cap(admin, before_each, at_once, kills, failures):
    def die_on_the_second(name):
        seen.append(name)
        if name == "claim-200.txt" and seen.count(name) <= kills:
            raise Killed

    seen = []
    claim(100), claim(200), claim(300)
    edit(admin, "limit", title="Cover")
    before_each(die_on_the_second)
    replay = start(admin)
    for _ in range(kills):
        with pytest.raises(Killed):
            replays.work(replay.pk)
        let_leases_run_out()
    with at_once():
        replays.wake_stalled()
    report = report_of(replay)
    assert (report.replay.status, report.progress) == ("done", Rate(3, 3))
    assert seen.count("claim-300.txt") == seen.count("claim-100.txt") == 1
    assert (len(report.by_verdict["failed"]), report.summary.passed.after.total) == (failures, 3 - failures)


def test_a_late_result_is_dropped(admin, before_each):
    claim(100)
    edit(admin, "limit", title="Cover")
    before_each(lambda name: ReplayItem.objects.update(takes=9))
    assert replayed(admin).progress == Rate(0, 1)


def test_cancel_keeps_the_results_and_resume_does_the_rest(admin, before_each, at_once):
    claim(100), claim(200), claim(300)
    edit(admin, "limit", title="Cover")
    before_each(lambda name: name == "claim-300.txt" and replays.cancel(Replay.objects.get()))
    report = replayed(admin)
    assert (report.replay.status, report.progress) == ("cancelled", Rate(1, 3))
    with at_once():
        replays.resume(report.replay)
    assert report_of(report.replay).progress == Rate(3, 3)


def test_its_rows_go_with_the_document_and_with_the_type(admin, live):
    one, other = claim(100), claim(200)
    edit(admin, "limit", title="Cover")
    replayed(admin)
    deletion.delete(one.pk, admin)
    assert ReplayItem.objects.get().document == other
    deletion.delete(other.pk, admin)
    live.document_type.delete()
    assert not (ReplayItem.objects.exists() or Replay.objects.exists() or Draft.objects.exists())


def test_with_claude_each_side_gets_its_own_prompt_and_the_cost_is_kept(admin, request):
    claim(100)
    edit(admin, "limit", description="The cover per claim.")
    server = request.getfixturevalue("claude_on")
    server.script(message(answers(DOC_TYPE, amount=("Claimed: 100.00", "100.00")).model_dump()))
    report = replayed(admin)
    assert ["per claim" in sent["system"][0]["text"] for sent in server.requests] == [False, True]
    assert report.cost == 2 * (Decimal(900 + 4) * 2 + Decimal("17.5") + 1200) / 10**6


def test_a_spend_limit_stops_the_replay_at_once(admin, request):
    claim(100), claim(200)
    edit(admin, "limit", title="Cover")
    server = request.getfixturevalue("claude_on")
    server.script(error(429, "enforced_spend_limit_reached"))
    report = replayed(admin)
    assert (report.replay.status, report.progress, len(server.requests)) == ("failed", Rate(0, 2), 1)
    assert "spend limit" in str(report.replay.failure_message)


def test_the_estimate_goes_by_length_and_then_by_past_replies(request, configure):
    short, long = claim(100), claim(200, more="word " * 6000)
    small, large = (replay_cost.estimate([document.pk], [DOC_TYPE] * 2) for document in (short, long))
    # 10,000 tokens more, twice, at 1.3 attempts and $2 a million.
    assert large.likely - small.likely == pytest.approx(Decimal("0.052"), rel=Decimal("0.01"))
    assert small.likely < small.at_the_cap and not small.from_history
    request.getfixturevalue("claude_on").script(message(answers(DOC_TYPE).model_dump()))
    claim(300)
    assert replay_cost.estimate([short.pk], [DOC_TYPE] * 2).from_history
    configure(prices={})
    assert replay_cost.estimate([short.pk], [DOC_TYPE]).likely is None


def test_two_engines_are_compared_with_the_cost_of_each_approval(admin, request):
    claim(100), correct(claim(300, "Sum sought"), admin, amount="300")
    with pytest.raises(Problem, match="not turned on"):
        start(admin, compared=("local", "claude"))
    server = request.getfixturevalue("claude_on")
    rest = {"limit": ("Ceiling: 900.00", "900.00"), "filed": ("Filed on: 14/03/2026", "2026-03-14")}
    newest_first = [("Sum sought: 300.00", "300.00"), ("Claimed: 100.00", "100.00")]
    server.script(*(message(answers(DOC_TYPE, amount=amount, **rest).model_dump()) for amount in newest_first))
    report = replayed(admin, compared=("local", "claude"))
    a_call = (Decimal(900 + 4) * 2 + Decimal("17.5") + 1200) / 10**6
    assert report.summary.agreement == (Rate(2, 3), Rate(3, 3))
    free, paid = report.bills
    assert (free.total, paid.total) == (0, pytest.approx(len(server.requests) * a_call, abs=Decimal("0.000002")))
    assert paid.for_each_approved == paid.total / report.summary.passed.after.count


def test_a_new_field_changes_no_document_and_is_shown_once(admin):
    claim(100, more="Branch: North"), claim(200, more="Branch: South"), claim(300)
    edit(admin, "branch", kind="text", labels=["Branch"])
    report = replayed(admin)
    assert {verdict for verdict, _ in reasons(report).values()} == {"same"}
    assert [(added.name, added.filled) for added in report.additions] == [("branch", Rate(2, 3))]
