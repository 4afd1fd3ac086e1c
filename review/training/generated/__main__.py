"""Writes generated documents into a folder: `python -m review.training.generated FOLDER`."""

from argparse import ArgumentParser
from pathlib import Path

from review.training.generated import write_folder

parser = ArgumentParser(prog="python -m review.training.generated", description="Write labelled invoices and receipts.")
parser.add_argument("folder", type=Path, help="where the PDFs and their gold.jsonl go")
parser.add_argument("--count", type=int, default=100, help="how many documents")
parser.add_argument("--seed", type=int, required=True, help="the same seed gives the same documents")
options = parser.parse_args()
write_folder(options.folder, options.count, options.seed)
