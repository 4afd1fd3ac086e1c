"""Choosing the engine on the settings page."""

import io
import logging
import zipfile
from decimal import Decimal

import pytest
from pydantic import SecretStr

from reservo_site.accounts.models import AuditEvent
from reservo_site.backups import saving
from reservo_site.claude import caps, choices, connection, keys
from tests.support.claude_server import message
from tests.support.documents import add_case
from tests.support.scripted import CORRECT, answers


@pytest.fixture
def save(claude_server, configure, admin, client_for):
    configure(anthropic_base_url=claude_server.url)
    claude_server.script(message(answers(**CORRECT).model_dump()))
    client = client_for(admin)

    def post(**values):
        form = {"form": "engine", "engine": "claude", "model": "claude-sonnet-5-6", "key": claude_server.key}
        return client.post("/settings/", form | {"agreed": "on"} | values, follow=True)

    return post


def faults(page):
    return set(page.context["engine_form"].errors)


def test_the_choice_holds_from_the_next_document(save, claude_server):
    assert "Claude is on" in save(model="another-model", effort="low").text
    run = add_case("factura-correcta").runs.get()
    (request,) = claude_server.requests
    assert (run.engine, request["model"], request["output_config"]["effort"]) == ("claude", "another-model", "low")
    assert "Local, offline" in save(engine="local", key="", agreed="").text
    assert (add_case("sin-numero").runs.get().engine, len(claude_server.requests)) == ("local", 1)


def test_sending_more_needs_an_agreement_and_sending_less_does_not(save):
    assert faults(save(engine="cascade", agreed="")) == {"agreed"}
    assert faults(save(engine="local", engine_of_invoice="cascade", agreed="")) == {"agreed"}
    assert not (choices.current().uses_claude or connection.has_key())
    assert not faults(save(engine="cascade", engine_of_contract="local"))
    assert faults(save(engine="cascade", agreed="")) == {"agreed"}
    assert not faults(save(engine="local", engine_of_invoice="cascade", agreed=""))
    assert [connection.is_available(name) for name in ("", "invoice", "contract")] == [False, True, False]


@pytest.mark.parametrize(
    "values",
    [{"key": ""}, {"key": "two words"}, {"key": "clé"}, {"key": "k" * 501}, {"model": "a b"}, {"engine": "other"}],
    ids=str,
)
def test_a_bad_value_is_named_and_nothing_is_saved(save, values):
    assert faults(save(**values)) == values.keys()
    assert not (choices.current().uses_claude or connection.has_key())


def test_a_spend_cap_needs_a_model_with_a_price(save, admin):
    caps.set_caps(admin, None, Decimal(5))
    assert faults(save(model="unpriced")) == {"model"}


@pytest.mark.django_db(transaction=True)
def test_the_key_is_in_no_page_log_audit_event_or_backup(save, claude_server, settings, caplog):
    caplog.set_level(logging.INFO)
    pages = [save(agreed=""), save()]
    assert add_case("factura-correcta").status == "approved"
    saving.save(output := io.BytesIO())
    with zipfile.ZipFile(output) as archive:
        backup = b"".join(map(archive.read, archive.namelist())).decode()
    assert "api_key_saved" in backup
    for text in (*(page.text for page in pages), caplog.text, str(list(AuditEvent.objects.values())), backup):
        assert claude_server.key not in text
    assert (settings.RESERVO.home / "claude-key").stat().st_mode & 0o777 == 0o600


def test_a_saved_key_is_kept_or_removed_and_never_goes_to_another_address(save, claude_server, configure):
    save()
    save(key="")
    assert keys.current() == claude_server.key
    configure(anthropic_base_url=f"{claude_server.url}/other")
    assert keys.current() is None
    configure(anthropic_base_url=claude_server.url)
    assert faults(save(key="", remove_key="on")) == {"key"}
    save(engine="local", key="", remove_key="on")
    assert keys.current() is None


def test_a_new_key_ends_the_pause_after_a_bad_one(save, claude_server):
    save(key="wrong")
    for name in ("sin-numero", "retencion", "dos-fechas"):
        assert add_case(name).failure_code == "bad_key"
    assert caps.pause(caps.control())
    save()
    assert add_case("factura-correcta").status == "approved"


def test_the_environment_wins_and_the_page_says_so(save, configure):
    save(engine="cascade", engine_of_invoice="claude", model="saved", effort="low")
    configure(engine="local", model="fixed", anthropic_api_key=SecretStr("from-the-environment"))
    page = save(model="typed", effort="high", key="typed").text
    assert choices.current() == choices.Choices("local", {}, "fixed", "high")
    assert (keys.current(), caps.control().model) == ("from-the-environment", "saved")
    for variable in ("RESERVO_ENGINE", "RESERVO_MODEL", "ANTHROPIC_API_KEY"):
        assert f"{variable} is set in the environment" in page
    assert "RESERVO_EFFORT" not in page and "from-the-environment" not in page


def test_each_change_is_audited(save):
    save(engine_of_contract="local")
    changes = (
        AuditEvent.objects.filter(action__contains="engine").order_by("pk").values_list("field", "before", "after")
    )
    assert list(changes) == [("engine", "local", "claude"), ("contract", None, "local")]
