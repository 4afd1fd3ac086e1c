import re
import shutil
from gettext import GNUTranslations

import pytest
from django.utils.html import strip_tags

from tests.support import catalogue

PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|\{\w+\}|</?\w+")
NOT_PROSE = re.compile(
    r"{% block main_class %}.*?{% endblock %}"
    r"|{%\s*blocktranslate.*?endblocktranslate\s*%}|{%\s*comment.*?endcomment\s*%}|{%.*?%}|{{.*?}}|{#.*?#}"
    r"|<(code|pre|kbd|script|svg)\b.*?</\1>|&\w+;",
    re.DOTALL,
)
SHOWN_ATTRIBUTE = re.compile(r'\s(?:aria-label|title|placeholder|alt|hx-confirm|data-confirm)="([^"]*)"')
NAMES = {"Reservo", "Review", "Claude", "CSV", "XLSX", "JSON", "JSONL", "Lines", "API", "USD", "sum", "production"}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def unmarked_words(template):
    rest = NOT_PROSE.sub(" ", template.replace("<{%", "<tag {%"))
    shown = " ".join([strip_tags(rest), *SHOWN_ATTRIBUTE.findall(rest)])
    return set(re.findall(r"[^\W\d_]{2,}", shown)) - NAMES


@pytest.fixture(scope="module")
def spanish():
    return catalogue.read(catalogue.SPANISH)


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_every_marked_string_has_a_translation(spanish, tmp_path):
    catalogue.extract(tmp_path / "found.pot")
    translated = {key for key, message in spanish.items() if all(forms(message.string)) and not message.fuzzy}
    assert set(catalogue.read(tmp_path / "found.pot")) - translated == set()


def test_translations_keep_their_placeholders_and_tags(spanish):
    for message in spanish.values():
        for english, translated in zip(forms(message.id), forms(message.string), strict=True):
            assert set(PLACEHOLDER.findall(translated)) == set(PLACEHOLDER.findall(english)), english


def test_the_compiled_catalogue_is_up_to_date(spanish):
    with catalogue.SPANISH.with_suffix(".mo").open("rb") as file:
        compiled = GNUTranslations(file)
    for (context, english), message in spanish.items():
        if message.pluralizable:
            found = [compiled.ngettext(*english, count) for count in (1, 2)]
        else:
            found = [compiled.pgettext(context, english) if context else compiled.gettext(english)]
        assert found == forms(message.string)


def test_templates_show_no_text_that_is_not_marked():
    assert unmarked_words('<a title="Go">{% translate "Here" %} now</a>') == {"Go", "now"}
    found = {path: unmarked_words(path.read_text("utf-8")) for path in (catalogue.ROOT / "templates").rglob("*.html")}
    assert {str(path.relative_to(catalogue.ROOT)): words for path, words in found.items() if words} == {}


@pytest.mark.parametrize(("accepted", "word"), [("es-MX,es;q=0.9", "Cerrar sesión"), ("de,en;q=0.5", "Log out")])
def test_the_interface_follows_the_browser(client_for, reviewer, accepted, word):
    assert word in client_for(reviewer).get("/queue/", headers={"Accept-Language": accepted}).text
