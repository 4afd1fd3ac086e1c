"""A context is a kind of code, told by its path. Globs are written as in `.gitignore`."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

from pathspec import GitIgnoreSpec

from reservo_site.core.messages import N_, Problem

TEST = "test"
PRODUCTION = "production"  # whatever no other context claims


def default_test_globs() -> str:
    return (files("review.findings.core") / "test_globs.txt").read_text().strip()


def clean_globs(text: str) -> str:
    globs = [line.strip() for line in text.splitlines() if line.strip()]
    for glob in globs:
        if not _is_glob(glob):
            raise Problem("glob", N_("“%(glob)s” is not a glob. Write one like docs/ or *.min.js."), glob=glob)
    return "\n".join(globs)


def _is_glob(line: str) -> bool:
    """A comment is none, although `.gitignore` allows it."""
    try:
        patterns = GitIgnoreSpec.from_lines([line]).patterns
    except ValueError:
        return False
    return any(pattern.include is not None for pattern in patterns)


def classifier(contexts: Iterable[tuple[str, str]]) -> Callable[[str], str]:
    """From names and their globs, a function that gives a path the first name that fits."""
    specs = [(name, GitIgnoreSpec.from_lines(globs.splitlines())) for name, globs in contexts]

    @cache
    def context_of(path: str) -> str:
        if not path:
            return PRODUCTION
        for name, spec in specs:
            if spec.match_file(path):
                return name
        return PRODUCTION

    return context_of
