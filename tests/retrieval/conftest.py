import pytest

from retrieval import samples
from retrieval.models import Collection
from retrieval.search import Index
from tests.retrieval.tiny_model import write_model


@pytest.fixture(scope="session")
def handbook():
    return Index.from_path(samples.HANDBOOK)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_model(folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    """Writes files, given as {path: text or bytes}, and gives their folder."""

    def write(files, name="docs"):
        (tmp_path / name).mkdir(exist_ok=True)
        for path, content in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def index_of(folder):
    return lambda files: Index.from_path(folder(files))


@pytest.fixture
def demo(prepared):
    samples.load()
    return Collection.objects.get(name="handbook")


@pytest.fixture
def collection(demo):
    """The handbook, which nobody has searched yet."""
    for rows in (demo.searches, demo.unanswered, demo.saved):
        rows.all().delete()
    return demo
