"""Reading plus the whole loop against pdfplumber's word extraction, and how the time grows with the pages.

python -m tests.benchmarks.extraction_speed DATA
"""

import io
import sys
import time
from pathlib import Path

import pdfplumber

from reservo_site.core.reading import read
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.loop import run
from review.extraction.page.source import Source
from tests.support.files import pdf_of

ROUNDS = 3
ROWS_ON_A_PAGE = 40


def words(data):
    with pdfplumber.open(io.BytesIO(data)) as pdf:
        for page in pdf.pages:
            page.extract_words()
            page.close()


def extraction(data):
    return run(Source([read(data, "invoice.pdf")]), built_in("invoice"), LocalEngine())


def seconds(files):
    """The two take turns on each file, so that they meet the same load. The best round counts."""
    totals = [0.0, 0.0]
    for data in files:
        times = [[timed(work, data) for work in (extraction, words)] for _ in range(ROUNDS)]
        totals = [total + min(column) for total, column in zip(totals, zip(*times, strict=True), strict=True)]
    return totals


def timed(work, data):
    started = time.perf_counter()
    work(data)
    return time.perf_counter() - started


def long_invoice(pages, gap=0):
    """With a `gap`, its total is wrong, so that the engine tries every reading and the loop retries."""
    header = "Description                        Qty     Unit price       Amount"
    texts, total = [], 0
    for page in range(pages):
        lines = [f"Harbor Desks Inc.\nInvoice number: H-17\nInvoice date: 2026-03-04\n\n{header}"]
        for row in range(page * ROWS_ON_A_PAGE, (page + 1) * ROWS_ON_A_PAGE):
            count, price = 1 + row % 7, 10 + row % 90
            total += count * price
            lines.append(f"{f'Desk booking {row}':<33}{count:>5}{price:>15,.2f}{count * price:>13,.2f}")
        texts.append("\n".join([*lines, f"{'Carried forward':<53}{total:>13,.2f}"] if page < pages - 1 else lines))
    return pdf_of("\f".join(texts) + f"\n{'Total (USD)':<53}{total + gap:>13,.2f}")


def main(data):
    files = [path.read_bytes() for path in sorted(data.glob("*/*.pdf"))]
    ours, theirs = seconds(files)
    print(f"{len(files)} PDFs: {ours:.2f} s against pdfplumber's {theirs:.2f} s, ratio {ours / theirs:.2f}")
    for gap in (0, 5000):
        for pages in (10, 50, 200):
            invoice = long_invoice(pages, gap)
            done = extraction(invoice)
            ours, theirs = seconds([invoice])
            outcome = f"{len(done.result.values['line_items'])} rows, {done.outcome} after {len(done.attempts)}"
            print(f"{pages} pages ({outcome}): {1000 * ours / pages:.0f} ms a page, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
