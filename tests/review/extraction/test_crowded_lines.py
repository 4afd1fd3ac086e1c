import pytest

from tests.support.scripted import source_of

AMOUNTS = [f"{number},50" for number in range(1000, 5000)]


@pytest.mark.parametrize("between", [" ", "  ", ";", " | "])
def test_thousands_of_numbers_on_a_line_are_read_in_short_pieces_and_none_is_lost(between):
    source = source_of(f"Export\n{between.join(AMOUNTS)} end")
    assert max(len(line.line.text) for line in source.lines) < 300
    assert [source[number] for number in source.numbers] == AMOUNTS
    assert source.text.endswith("end")


def test_a_long_paragraph_stays_one_line():
    assert len(source_of("The term is 12 months, and may be renewed by either party. " * 90).lines) == 1
