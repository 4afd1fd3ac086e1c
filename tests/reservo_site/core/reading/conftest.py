import io

import pytest
from PIL import Image, ImageDraw

from reservo_site.core.reading import Unreadable, read, render_page


@pytest.fixture
def refusal():
    """The problem that reading some bytes ends in."""

    def refused(data, name="file", *limits):
        with pytest.raises(Unreadable) as raised:
            read(data, name, *limits)
        return raised.value

    return refused


@pytest.fixture
def assert_boxes_fit():
    """Every word's box has ink in it, and there is no ink outside the boxes."""

    def check(data, page):
        image = Image.open(io.BytesIO(render_page(data, page))).convert("L")
        assert image.width / image.height == pytest.approx(page.width / page.height, rel=0.01)
        scale = image.width / page.width
        boxes = [[edge * scale for edge in word.box] for line in page.lines for word in line.words]
        assert boxes
        assert all(image.crop(box).getextrema()[0] < 128 for box in boxes)
        for x0, top, x1, bottom in boxes:
            margin = (bottom - top) / 3
            ImageDraw.Draw(image).rectangle((x0 - margin, top - margin, x1 + margin, bottom + margin), fill=255)
        assert image.getextrema()[0] > 128

    return check
