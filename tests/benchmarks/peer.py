"""Reading and the loop beside invoice2data, on the same text PDFs, in one process.

    pip install invoice2data==1.0.1
    python -m tests.benchmarks.peer FOLDER...

invoice2data reads a PDF's text and tries its built-in templates. It gives values only where one of them matches.
"""

import logging
import shutil
import sys
import tempfile
import time
from pathlib import Path

from invoice2data import extract_data
from invoice2data.extract.loader import read_templates

from reservo_site.core.reading import Limits, Reading, tasks
from reservo_site.core.reading.formats import Format
from review.extraction import loop
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source

ROUNDS = 2


def ours(path):
    """Without the child process and without the file's bytes, so that all CPU time is counted and no OCR runs."""
    pages = tuple(sheet.page for sheet in tasks.sheets(path.read_bytes(), Format.PDF, Limits()))
    loop.run(Source([Reading(path.name, Format.PDF.value, pages)]), built_in("invoice"), LocalEngine())


def main(folders):
    logging.disable()
    paths, templates = [path for folder in folders for path in sorted(Path(folder).glob("*.pdf"))], read_templates()
    works = {"Reservo Review": ours, "invoice2data": lambda path: extract_data(str(path), templates=templates)}
    for _ in range(ROUNDS):  # The last one counts, when all caches are warm.
        seconds = dict.fromkeys(works, 0.0)
        for path in paths:
            for name, work in works.items():
                with tempfile.TemporaryDirectory() as folder:  # invoice2data remembers the text of a path.
                    copy = Path(shutil.copy(path, folder))
                    started = time.process_time()
                    work(copy)
                    seconds[name] += time.process_time() - started
    for name, total in seconds.items():
        print(f"{name}: {1000 * total / len(paths):.0f} ms of CPU for each of {len(paths)} PDFs")


if __name__ == "__main__":
    main(sys.argv[1:])
