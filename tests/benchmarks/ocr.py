"""OCR's CPU time and accuracy beside stock RapidOCR, or beside another checkout.

python -m tests.benchmarks.ocr FOLDER [--every N] [--beside PYTHON] [--stock]

FOLDER holds scans and a gold.jsonl. PYTHON is the interpreter of another checkout. The readers take turns at each scan,
each in a process of its own, with one thread.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

NAMES = ("vendor_name", "vendor_tax_id", "invoice_number")
AMOUNTS = ("subtotal", "tax_amount", "stated_total")


def ours():
    from reservo_site.core.reading import Limits, images, tasks
    from reservo_site.core.reading.layout import Sheet
    from reservo_site.core.reading.ocr import networks

    networks.MOST_THREADS = 1
    return lambda data: next(tasks.recognised(data, Sheet(images.unread_pages(data, Limits())[0]), Limits())).text


def stock():
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "critical"})
    return lambda data: "\n".join(engine(data).txts or ())


def serve(name):
    """Answers each path on its input with the text and the CPU time."""
    import cv2

    cv2.setNumThreads(1)
    read = {"ours": ours, "stock": stock}[name]()
    for line in sys.stdin:
        started = time.process_time()
        text = read(Path(line.strip()).read_bytes())
        print(json.dumps([text, time.process_time() - started]), flush=True)


def values_in(text, fields):
    """For each gold name, number and amount, whether the text has it."""
    letters, figures = re.sub(r"\W", "", text.lower()), re.sub(r"[.,' ]", "", text)
    amounts = [*map(fields.get, AMOUNTS), *(row.get("amount") for row in fields.get("line_items") or ())]
    yield from (re.sub(r"\W", "", name.lower()) in letters for name in map(fields.get, NAMES) if name)
    yield from (re.sub(r"\D", "", amount) in figures for amount in amounts if amount)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--beside")
    parser.add_argument("--stock", action="store_true")
    options = parser.parse_args()
    commands = {"ours": (sys.executable, "ours")}
    if options.beside:
        commands["beside"] = (options.beside, "ours")
    if options.stock:
        commands["stock"] = (sys.executable, "stock")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    readers = {
        name: subprocess.Popen([python, "-IB", __file__, "--serve", kind], **pipes)
        for name, (python, kind) in commands.items()
    }
    golds = [json.loads(line) for line in (options.folder / "gold.jsonl").read_text().splitlines()][:: options.every]
    seconds, found = Counter(), {name: Counter() for name in readers}
    for gold in golds:
        for name, reader in readers.items():
            print(options.folder / gold["file"], file=reader.stdin, flush=True)
            text, took = json.loads(reader.stdout.readline())
            seconds[name] += took
            found[name].update(values_in(text, gold["fields"]))
    for name, reader in readers.items():
        reader.communicate()
        print(f"{name}: {seconds[name] / len(golds):.2f} s a page, {found[name][True]} of {found[name].total()} values")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(sys.argv[2])
    else:
        main()
