import errno
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from review.models import Arrival, Document, Source
from review.services.pipeline import files
from review.services.sources import folder
from tests.support.files import pdf_of

PDF = pdf_of("Total 5")


@pytest.fixture
def after(prepared, configure, tmp_path, monkeypatch):
    """Checks the watched folder, `tmp_path`, so many seconds later, and gives the stored documents' names."""
    configure(watch_folder=tmp_path)
    clock = SimpleNamespace(now=0, time=lambda: clock.now, time_ns=time.time_ns)
    monkeypatch.setattr(folder, "time", clock)
    folder.wake()

    def check(seconds):
        clock.now += seconds
        folder.check(Source.objects.get().pk)
        return sorted(Document.objects.values_list("name", flat=True))

    return check


def listing(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def test_a_file_is_taken_once_it_has_stopped_growing(after, tmp_path):
    (path := tmp_path / "a.txt").write_text("Total")
    assert after(0) == after(9) == []
    path.write_text("Total 5")
    assert after(9) == after(9) == []
    assert after(1) == ["a.txt"]
    assert files.original(Document.objects.get().files.get()) == b"Total 5"
    assert listing(tmp_path) == ["done/a.txt"]


@pytest.mark.parametrize("so_far", [b"", PDF[:500], bytes(len(PDF))], ids=["empty", "cut off", "reserved"])
def test_a_scanner_may_pause_in_the_middle_of_a_file(after, tmp_path, so_far):
    (path := tmp_path / "a.pdf").write_bytes(so_far)
    assert after(0) == after(120) == []
    path.write_bytes(PDF)
    after(0)
    assert after(10) == ["a.pdf"]


def test_a_file_that_never_gets_whole_is_reported_in_the_end(after, tmp_path):
    (tmp_path / "a.pdf").touch()
    after(0)
    after(300)
    assert (Document.objects.get().failure_code, listing(tmp_path)) == ("empty", ["failed/a.pdf"])


def test_files_of_one_name_do_not_replace_each_other(after, tmp_path):
    for content in ("one", "two"):
        (tmp_path / "scan.txt").write_text(content)
        after(0)
        after(10)
    assert sorted(path.read_text() for path in (tmp_path / "done").iterdir()) == ["one", "two"]
    assert after(10) == after(10) == ["scan.txt"] * 2


def test_subfolders_and_odd_names_are_taken_but_no_links_or_litter(after, tmp_path, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "private.txt").write_text("Private")
    (tmp_path / "link.txt").symlink_to(outside)
    (tmp_path / "linked").symlink_to(outside.parent)
    (tmp_path / "march").mkdir()
    os.mkfifo(tmp_path / "pipe")
    for name in ("march/a.txt", os.fsdecode(b"a\xf1o.txt"), ".hidden", "Thumbs.db", "b.pdf.part", "~$c.docx"):
        (tmp_path / name).write_bytes(os.fsencode(name))
    after(0)
    assert len(after(10)) == 2
    assert (tmp_path / "done/march/a.txt").exists()


def test_a_file_stays_where_it_is_while_it_cannot_be_stored(after, tmp_path, settings):
    (tmp_path / "a.txt").write_text("Total 5")
    (blocked := settings.RESERVO.home / "files").write_text("not a folder")
    after(0)
    assert (after(10), listing(tmp_path)) == ([], ["a.txt"])
    assert "could not be stored" in str(Source.objects.get().failure_message)
    blocked.unlink()
    assert (after(10), Source.objects.get().failure) == (["a.txt"], None)


def test_a_file_that_cannot_be_moved_is_taken_only_once(after, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system")

    (tmp_path / "a.txt").write_text("Total 5")
    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", refuse)
        for _ in range(4):
            after(10)
    assert "cannot be moved aside: Read-only" in str(Source.objects.get().failure_message)
    after(10)
    assert (Arrival.objects.count(), listing(tmp_path)) == (1, ["done/a.txt"])
