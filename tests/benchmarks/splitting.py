"""How well stacks are cut: `python -m tests.benchmarks.splitting DATA --cache FOLDER [--aside] [--misses]`.

Stacks are joined from the pages of two to five documents of one public set, drawn with a fixed seed, with a blank page
after every fifth. In every other stack all pages have one size, as from a flatbed.
A stack is right if the cuts made without a person are exactly its documents.
"""

import argparse
import hashlib
import json
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

from reservo_site.core.reading import Page
from review.extraction.splitting import boundaries
from review.training.specimens import reading_of

STACKED = ("layouts", "scans-real", "scanner-pdfs", "einvoice-printed", "gobl", "invoice2data", "cfdi-es")
BLANK = Page(0, 595, 842, (), "pdf")


def documents_of(folder, cache, aside):
    """With `aside`, only the third of the layouts that is never studied."""
    for gold in map(json.loads, (folder / "gold.jsonl").read_text("utf-8").splitlines()):
        is_aside = "layout" in gold and int(hashlib.sha256(gold["layout"].encode()).hexdigest(), 16) % 3 == 0
        if is_aside == aside:
            reading = reading_of((folder / gold["file"]).read_bytes(), gold["file"], cache)
            if reading.pages[0].has_image and not reading.invoice_xml:
                yield reading


def joined(documents, draw, one_size):
    pages, right = [], []
    for document in documents:
        first = len(pages)
        pages += [replace(page, width=595, height=842) if one_size else page for page in document.pages]
        right.append([n + 1 for n in range(first, len(pages)) if not boundaries.is_blank(pages[n])])
        pages += [BLANK] * (draw.random() < 0.2)
    return [replace(page, number=number) for number, page in enumerate(pages, 1)], right


def measure(documents, stacks, show):
    counts, draw = Counter(), random.Random(1)
    for document in documents:
        plan = boundaries.plan_for(document.pages)
        counts.update(single=1, long=len(document.pages) > 1)
        counts.update(single_cut=len(plan.documents) > 1, single_doubted=plan.proposed != plan.documents)
        if show and len(plan.proposed) > 1:
            print("single", document.name, plan)
    for number in range(stacks if len(documents) > 1 else 0):
        chosen = draw.sample(documents, min(draw.randint(2, 5), len(documents)))
        pages, right = joined(chosen, draw, one_size=number % 2)
        plan = boundaries.plan_for(pages)
        counts.update(stacks=1, right=plan.documents == right, proposed_right=plan.proposed == right)
        counts.update(wrong_unasked=plan.documents != right and plan.proposed == plan.documents)
        sure, doubted = ({pages[0] for pages in groups} for groups in (plan.documents, plan.proposed))
        for before, after, group in zip(chosen, chosen[1:], right[1:], strict=False) if show else ():
            if group[0] not in sure:
                print("doubted" if group[0] in doubted else "missed", before.name, after.name)
    return counts


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--aside", action="store_true")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    known, seconds, traits_of = {}, [], boundaries.traits_of

    def remembered(page):
        if id(page.lines) not in known:
            start = time.process_time()
            known[id(page.lines)] = page, traits_of(page)
            seconds.append(time.process_time() - start)
        return replace(known[id(page.lines)][1], page=page.number, size=tuple(sorted((page.width, page.height))))

    total = Counter()
    with mock.patch.object(boundaries, "traits_of", remembered):
        for name in STACKED:
            documents = list(documents_of(options.data / name, options.cache, options.aside))
            counts = measure(documents, 2 * len(documents), options.misses and not options.aside)
            print(name, dict(counts))
            total.update(counts)
    print("all", dict(total), f"{1000 * sum(seconds) / len(seconds):.0f} ms of CPU a page")


if __name__ == "__main__":
    main()
