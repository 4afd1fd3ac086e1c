import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reservo_site.core.reading import Limits, Unreadable, read, render_page
from reservo_site.core.reading.isolation import Pool
from tests.support import child_tasks
from tests.support.files import pdf_of

PARENT = """
import sys
from reservo_site.core.reading import Limits
from reservo_site.core.reading.isolation import PARSERS, INTERACTIVE
from tests.support import child_tasks
print(*INTERACTIVE.run(Limits(), child_tasks.process_id), flush=True)
PARSERS.run(Limits(seconds=600), child_tasks.hang, sys.argv[1])
"""


@pytest.fixture
def pool():
    pool = Pool(1)
    yield pool
    pool.close()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_one_child_does_one_task_after_another(pool):
    first, second = (pool.run(Limits(), child_tasks.process_id) for _ in range(2))
    assert first == second != [os.getpid()]


@pytest.mark.parametrize(
    ("task", "limits", "cause"),
    [
        (child_tasks.hang, Limits(seconds=1), "longer than the limit of 1 s"),
        (child_tasks.hoard, Limits(memory_mb=200), "^Reading the file needs more memory than the limit of 200 MB"),
        (child_tasks.crash, Limits(), "is damaged"),
    ],
)
def test_a_parser_that_misbehaves_costs_only_its_file(pool, task, limits, cause):
    (before,) = pool.run(Limits(), child_tasks.process_id)
    with pytest.raises(Unreadable, match=cause):
        pool.run(limits, task)
    assert not is_running(before)
    assert pool.run(Limits(), child_tasks.hoard) == [400]


def test_a_parsers_own_fault_is_named_without_the_documents_words(pool, capfd):
    with pytest.raises(Unreadable, match=r"\(KeyError in fail\)") as raised:
        pool.run(Limits(), child_tasks.fail)
    assert "own words" not in str(raised.value) + "".join(capfd.readouterr())


def test_a_child_killed_from_outside_is_replaced_unnoticed(pool):
    (first,) = pool.run(Limits(), child_tasks.process_id)
    os.kill(first, signal.SIGKILL)
    assert pool.run(Limits(), child_tasks.process_id) != [first]


def test_a_child_gets_no_keys(pool, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    assert pool.run(Limits(), child_tasks.variable, "ANTHROPIC_API_KEY") == [""]


def test_many_threads_each_get_their_own_answer():
    def round_trip(data):
        reading = read(data, "a.pdf")
        return reading.text, render_page(data, reading.pages[0], 100)[:2]

    files = [pdf_of(f"Invoice {number}") for number in range(48)]
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(round_trip, files)) == [(f"Invoice {number}", b"\xff\xd8") for number in range(48)]


def test_no_child_outlives_a_killed_parent(tmp_path):
    pid_file = tmp_path / "pid"
    root = Path(child_tasks.__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", PARENT, pid_file], stdout=subprocess.PIPE, cwd=root) as parent:
        try:
            idle = int(parent.stdout.readline())
            assert eventually(lambda: pid_file.exists() and pid_file.read_text())
            children = idle, int(pid_file.read_text())
            assert all(map(is_running, children))
        finally:
            parent.kill()
    assert eventually(lambda: not any(map(is_running, children)))


def test_the_sites_process_loads_no_parser():
    code = "import sys, reservo_site.core.reading as r; r.read(b'<p>a</p>', 'a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pypdfium2", "PIL", "lxml", "docx", "onnxruntime"} & set(loaded)
