import io
import textwrap

import pytest
from reportlab.pdfgen.canvas import Canvas

from reservo_site.core.reading import read_markdown

PROSE = [
    f"{start} may book a room of their own for any night on which the last train home has left before the meeting "
    "ends, and the office then pays the bill without further ado."
    for start in ("Clerks", "Guests", "Owners")
]


def markdown_of(*columns, step=0):
    """Columns of lines, side by side under a line that spans them."""
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont("Helvetica", 9)
    canvas.drawString(40, 800, "This opening line runs right across the page, above all of its columns. " * 2)
    for number, lines in enumerate(columns):
        for row, line in enumerate(lines):
            canvas.drawString(40 + number * 180, 770 - row * 12 - number * step, line)
    canvas.save()
    return read_markdown(file.getvalue(), "a.pdf")


@pytest.mark.parametrize(("count", "step"), [(2, 0), (2, 5), (3, 0)])
def test_columns_of_prose_are_read_one_after_the_other(count, step):
    text = markdown_of(*(textwrap.wrap(prose, 36) for prose in PROSE[:count]), step=step)
    assert " ".join(PROSE[:count]) in " ".join(text.split())


def test_a_table_stays_a_table():
    kinds = [f"A room for {number} people" for number in range(2, 7)]
    assert "| A room for 3 people | Ask at the front desk |" in markdown_of(kinds, ["Ask at the front desk"] * 5)


def test_a_broken_word_is_joined_and_a_compound_keeps_its_hyphen():
    lines = ["A part-time clerk may take a sab-", "batical, and so may a part-", "time cook in the North-", "West."]
    assert "a sabbatical, and so may a part-time cook in the North- West." in markdown_of(lines)
