"""Finds every string that is marked for translation. Run as a module, it updates and compiles the catalogue."""

import subprocess
import tempfile
from pathlib import Path

from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize

from review.extraction.doctypes.schema import BUILT_IN, built_in

ROOT = Path(__file__).parents[2]
SPANISH = ROOT / "reservo_site/locale/es/LC_MESSAGES/django.po"
KEYWORDS = ["N_", "gettext_noop", "gettext_lazy", "ngettext_lazy:1,2", "pgettext_lazy:1c,2", "npgettext:1c,2,3"]


def _of_built_in_types():
    for doc_type in map(built_in, BUILT_IN):
        yield from (each.title for field in doc_type.fields for each in (field, *field.columns))
        yield from (rule.message for rule in doc_type.rules)


def extract(template: Path):
    with tempfile.TemporaryDirectory() as folder:
        files = [path for app in ("reservo_site", "review", "retrieval") for path in sorted((ROOT / app).rglob("*.py"))]
        sources = [templatize(path.read_text("utf-8")) for path in sorted((ROOT / "templates").rglob("*.html"))]
        sources.append("".join(f"gettext({text!r})\n" for text in _of_built_in_types() if text))
        for index, source in enumerate(sources):
            files.append(Path(folder) / f"{index}.py")
            files[-1].write_text(source, "utf-8")
        options = ["--language=Python", "--from-code=UTF-8", "--no-location", "--sort-output", "--no-wrap"]
        keywords = [f"--keyword={keyword}" for keyword in (*KEYWORDS, "pgettext:1c,2")]
        subprocess.run(["xgettext", *options, *keywords, "-o", template, *files], check=True)
    # xgettext leaves these for a translator, and no parser takes them as they are.
    template.write_text(template.read_text("utf-8").replace("INTEGER; plural=EXPRESSION", "2; plural=n != 1"), "utf-8")


def read(path: Path):
    with path.open("rb") as file:
        return {(message.context, message.id): message for message in read_po(file) if message.id}


def compile_to(compiled: Path):
    subprocess.run(["msgfmt", "--check-format", "-o", compiled, SPANISH], check=True)


if __name__ == "__main__":
    settings.configure()
    with tempfile.NamedTemporaryFile(suffix=".pot") as found:
        extract(Path(found.name))
        options = ["--no-wrap", "--no-location", "-o", SPANISH]
        subprocess.run(["msgmerge", "--quiet", "--no-fuzzy-matching", *options, SPANISH, found.name], check=True)
        subprocess.run(["msgattrib", "--no-obsolete", *options, SPANISH], check=True)
    compile_to(SPANISH.with_suffix(".mo"))
    print("Untranslated:", sum(not all(m.string if m.pluralizable else [m.string]) for m in read(SPANISH).values()))
