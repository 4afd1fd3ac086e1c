"""Reading's speed against pdfplumber, its growth with pages, how OCR does, and what a refusal costs.

python -m tests.benchmarks.reading DATA [speed] [pages] [ocr] [limits]
"""

import io
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pdfplumber
import pypdfium2
from PIL import Image, ImageFilter

from reservo_site.core.reading import Unreadable, isolation, read, render_page, unpack
from tests.support.files import docx_of, pdf_of, zip_of

MB = 1024 * 1024


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def plumb(data):
    with pdfplumber.open(io.BytesIO(data)) as pdf:
        return [page.extract_words() for page in pdf.pages]


def speed(folder):
    """Turn about, so that both meet the same load. The start of the child process counts."""
    files = [path.read_bytes() for path in sorted(folder.glob("*/*.pdf"))]
    ours, theirs = np.sum(
        [(seconds(partial(read, data, "a")), seconds(partial(plumb, data))) for data in files], axis=0
    )
    print(f"{len(files)} PDFs: {ours:.2f} s, pdfplumber {theirs:.2f} s, ratio {ours / theirs:.2f}")


def pages(folder):
    page = "\n".join(f"Item {row} of the order      {row}      12,50      {row * 12},50" for row in range(45))
    read(pdf_of(page), "a")
    files = {count: pdf_of("\f".join([page] * count)) for count in (10, 50, 200)}
    # Each size reads 200 pages in all, turn about, so that a busy moment cannot favour the short files.
    rounds = [
        [sum(seconds(partial(read, data, "a")) for _ in range(200 // count)) for count, data in files.items()]
        for _ in range(3)
    ]
    for count, took in zip(files, np.median(rounds, axis=0), strict=True):
        print(f"{count} pages: {took / 200 * 1000:.1f} ms a page")


def ocr(folder):
    found, took = Counter(), []
    for line in (folder / "sroie-scans/gold.jsonl").read_text().splitlines():
        gold, start = json.loads(line), time.perf_counter()
        text = read((folder / "sroie-scans" / gold["file"]).read_bytes(), "a").text
        took.append(time.perf_counter() - start)
        for field in ("vendor_name", "vendor_address"):
            found[field] += re.sub(r"\W", "", gold["fields"][field].lower()) in re.sub(r"\W", "", text.lower())
        found["stated_total"] += gold["fields"]["stated_total"] in text
    print(f"{len(took)} receipts, gold value in the text: {dict(found)}, median {np.median(took):.1f} s")
    counts = Counter()
    for index, path in enumerate(sorted(folder.glob("*/*.pdf"))[3::6]):
        page = read(path.read_bytes(), "a").pages[0]
        scan = read(_poor_scan(render_page(path.read_bytes(), page, 1750), (0, 1.3, 90, -7, 181)[index % 5]), "a")
        printed = "".join(page.text.split())
        for word in (word for line in scan.pages[0].lines for word in line.words if re.search(r"\d", word.text)):
            counts["right" if word.text in printed else "wrong", "doubtful" if word.doubtful else "sure"] += 1
    print(f"{index + 1} poor scans, words with digits: {dict(counts)}")


def _poor_scan(jpeg, degrees):
    image = Image.open(io.BytesIO(jpeg)).convert("L")
    image = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    pixels = np.array(image.filter(ImageFilter.GaussianBlur(0.6))) * 0.8 + 30
    pixels += np.random.default_rng(0).normal(0, 8, pixels.shape)
    return _saved(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG", quality=50)


def _saved(image, format, **options):
    output = io.BytesIO()
    image.save(output, format, **options)
    return output.getvalue()


def _pdf_with(content, times):
    squeezer = zlib.compressobj()
    stream = b"".join(squeezer.compress(content) for _ in range(times)) + squeezer.flush()
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), stream)


def _blank_pages(count):
    output, pdf = io.BytesIO(), pypdfium2.PdfDocument.new()
    for _ in range(count):
        pdf.new_page(595, 842)
    pdf.save(output)
    return output.getvalue()


def _docx_with(body):
    with zipfile.ZipFile(io.BytesIO(docx_of("a"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zip_of(parts | {"word/document.xml": parts["word/document.xml"].replace(b"<w:body>", b"<w:body>" + body)})


LARGE = {
    "51 MB file": lambda: b"a" * 51 * MB,
    "10,000 pages": lambda: _blank_pages(10_000),
    "400 megapixels": lambda: _saved(Image.new("1", (20_000, 20_000)), "PNG"),
    "108 megapixels, transparent (allowed)": lambda: _saved(Image.new("RGBA", (12_000, 9000)), "PNG"),
    "11 MB of text": lambda: b"word " * 2_200_000,
    "2.9 million characters (allowed)": lambda: b"Some words on a line, 1.200,00\n" * 94_000,
    "45 MB of HTML": lambda: b"<p>Some words</p>" * 2_700_000,
    "ZIP of 600 MB": lambda: zip_of({f"{number}.txt": b"a" * 40 * MB for number in range(15)}),
    "ZIP of 200,000 files": lambda: zip_of(dict.fromkeys(map(str, range(200_000)), "")),
    "DOCX of 300 MB": lambda: _docx_with(b"<w:p><w:r><w:t>Words</w:t></w:r></w:p>" * 8_000_000),
    "PDF with a stream of 2 GB": lambda: _pdf_with(b" " * MB, 2000),
    "PDF with 20 million shapes": lambda: _pdf_with(b"0 0 9 9 re f " * 100_000, 200),
}


def limits(folder):
    """Each in a process of its own, since a peak of memory is only known for a whole process."""
    for label, make in LARGE.items():
        with tempfile.NamedTemporaryFile() as file:
            file.write(make())
            file.flush()
            print(f"{label}: ", end="", flush=True)
            subprocess.run([sys.executable, "-m", __spec__.name, file.name, "one_file"], check=True)


def one_file(path):
    start = time.perf_counter()
    (upload,) = unpack(path.read_bytes(), "a")
    try:
        outcome = upload.problem or f"{len(read(upload.data, 'a').pages)} page read."
    except Unreadable as problem:
        outcome = problem
    took = time.perf_counter() - start
    for pool in (isolation.PARSERS, isolation.RECOGNISERS, isolation.INTERACTIVE):
        pool.close()
    print(f"{outcome} {took:.1f} s, child {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    for part in sys.argv[2:] or ("speed", "pages", "ocr", "limits"):
        globals()[part](Path(sys.argv[1]))
