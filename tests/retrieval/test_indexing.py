import shutil

import pytest

from reservo_site.core.reading import Upload
from retrieval import samples
from retrieval.models import Collection, Document
from retrieval.search import search_docs
from retrieval.services import collections, indexes, indexing
from retrieval.services.indexes import index_of
from retrieval.services.indexing import index_path, index_uploads

pytestmark = pytest.mark.usefixtures("prepared")
FILES = {"a.md": "Apples.", "b.md": "Bananas.", "sub/c.md": "Cherries."}


def texts(name="c"):
    return {chunk.chunk_id: chunk.text for chunk in index_of(Collection.objects.get(name=name)).chunks}


def test_indexing_again_updates_adds_and_drops(folder):
    index_path("c", docs := folder(FILES))
    assert texts() == {"a-000": "Apples.", "b-000": "Bananas.", "c-000": "Cherries."}
    (docs / "b.md").unlink()
    report = index_path("c", folder({"a.md": "Apricots.", "c.md": "Coconuts.", "logo.png": "x"}))
    assert report.counts == {"added": 1, "updated": 1, "unchanged": 1, "removed": 1}
    assert report.skipped == ["logo.png"]
    assert texts() == {"a-000": "Apricots.", "c-000": "Cherries.", "c.md-000": "Coconuts."}


def test_nothing_changed_keeps_the_index(folder):
    index_path("c", folder(FILES))
    before = index_of(Collection.objects.get())
    index_path("c", folder(FILES))
    assert index_of(Collection.objects.get()) is before


def test_a_file_that_became_unreadable_keeps_its_chunks(folder):
    index_path("c", folder(FILES))
    report = index_path("c", folder({"a.md": b"%PDF-1.7 broken", "b.md": "Berries."}))
    assert [file for file, _ in report.failed] == ["a.md"]
    assert texts() == {"a-000": "Apples.", "b-000": "Berries.", "c-000": "Cherries."}


def test_a_file_without_text_is_named(folder):
    assert index_path("c", folder(FILES | {"blank.md": ""})).empty == ["blank.md"]


def test_a_file_over_the_limit_is_named(folder, configure):
    configure(max_file_mb=1)
    [(file, cause)] = index_path("c", folder({"big.md": "word " * 300_000, "a.md": "Apples."})).failed
    assert (file, "1 MB" in str(cause), texts()) == ("big.md", True, {"a-000": "Apples."})


def test_another_folder_or_a_single_file_is_added(folder):
    index_path("c", folder({"readme.md": "One."}, "first"))
    index_path("c", folder({"readme.md": "Two."}, "second"))
    index_path("c", folder(FILES) / "a.md")
    assert sorted(texts().values()) == ["Apples.", "One.", "Two."]


def test_a_copied_folder_takes_the_place_of_the_earlier_one(folder, tmp_path):
    index_path("c", folder(FILES))
    copy = shutil.copytree(tmp_path / "docs", tmp_path / "copy")
    (copy / "b.md").unlink()
    assert index_path("c", copy).counts == {"added": 0, "updated": 0, "unchanged": 2, "removed": 1}
    (copy / "a.md").unlink()
    index_path("c", copy)
    assert texts() == {"c-000": "Cherries."}


def test_a_corpus_is_kept_up_to_date_and_the_language_follows(folder):
    index_path("c", folder({"x.jsonl": '{"_id": "1", "text": "The one"}\n{"_id": "2", "text": "The two"}'}) / "x.jsonl")
    index_path("c", folder({"x.jsonl": '{"_id": "2", "text": "El dos de la lista"}'}) / "x.jsonl")
    index_path("c", folder({}))
    assert (texts(), Collection.objects.get().language) == ({"2-000": "El dos de la lista"}, "es")


def test_an_upload_replaces_its_namesake_and_survives_the_folder(folder, admin):
    index_path("c", folder(FILES))
    index_uploads("c", [Upload("c.md", b"Citrus."), Upload("d.md", b"Dates."), Upload("d.md", b"Damsons.")], admin)
    assert sorted(texts().values()) == ["Apples.", "Bananas.", "Citrus.", "Damsons.", "Dates."]
    index_path("c", folder(FILES))
    assert sorted(texts().values()) == ["Apples.", "Bananas.", "Cherries.", "Damsons.", "Dates."]


def test_a_change_made_while_files_are_read_is_not_lost(folder, monkeypatch, admin):
    read = indexing._plan

    def interrupted(*arguments):
        monkeypatch.setattr(indexing, "_plan", read)
        index_uploads("c", [Upload("a.txt", b"Avocados.")], admin)
        return read(*arguments)

    monkeypatch.setattr(indexing, "_plan", interrupted)
    index_path("c", folder({"a.md": "Apples."}))
    assert texts() == {"a-000": "Avocados.", "a.md-000": "Apples."}


def test_postings_are_cached_on_disk_and_never_outlive_their_chunks(folder, monkeypatch, settings):
    def top_in_a_new_process(query):
        indexes._indexes.clear()
        return [hit.doc_id for hit in search_docs(index_of(Collection.objects.get()), query)]

    monkeypatch.setattr(indexes, "CACHED_FROM", 1)
    index_path("c", folder(FILES))
    stale = Collection.objects.get()
    assert top_in_a_new_process("bananas") == ["b"]
    with monkeypatch.context() as patch:
        patch.delattr("retrieval.search.index.terms_of")
        assert top_in_a_new_process("bananas") == ["b"]
    [file] = settings.RESERVO.home.glob("cache/postings/*")
    file.write_bytes(file.read_bytes()[:200])
    assert top_in_a_new_process("bananas") == ["b"]
    index_path("c", folder({"a.md": "Bananas.", "b.md": "Beans."}))
    assert top_in_a_new_process("bananas") == ["a"]
    assert search_docs(index_of(stale), "bananas")[0].text == "Bananas."
    collections.delete(stale, None)
    assert not list(settings.RESERVO.home.glob("cache/postings/*"))


def test_the_samples_load_once_and_can_be_removed(demo, admin):
    before = demo.searches.count()
    samples.load()
    assert (demo.documents.count(), demo.searches.count()) == (12, before)
    samples.remove(admin)
    assert not Collection.objects.exists()


def test_removing_the_samples_keeps_what_people_added(demo, admin, folder):
    index_path("mine", folder(FILES))
    index_uploads("handbook", [Upload("refund-policy.md", b"Ours.")], admin)
    samples.remove(admin)
    assert texts("handbook") == {"refund-policy-000": "Ours."}
    assert (Document.objects.count(), demo.searches.count(), demo.saved.count(), demo.unanswered.count()) == (
        4,
        0,
        0,
        0,
    )
