"""Photos and scans as pictures, turned the way a viewer shows them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image

from reservo_site.core.messages import N_
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.model import Page, Unreadable

# The limit is checked here instead, so that the refusal can name it.
Image.MAX_IMAGE_PIXELS = None
# Larger pictures lose their colour first, since a further copy in colour would not fit in memory.
MOST_IN_COLOUR = 60_000_000
EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def unread_pages(data: bytes, limits: Limits) -> list[Page]:
    """Only a TIFF's frames are pages. Those of the other formats are previews or animation."""
    pages: list[Page] = []
    with _opened(data) as image:
        while True:
            limits.check_pages(len(pages) + 1)
            limits.check_pixels(*image.size)
            pages.append(Page(len(pages) + 1, *image.size, (), "unread"))
            if image.format != "TIFF":
                return pages
            try:
                image.seek(len(pages))
            except EOFError:
                return pages


def render(data: bytes, number: int, long_edge: float, limits: Limits) -> Image.Image:
    """The page in RGB, reduced to `long_edge` if it is larger."""
    with _opened(data) as source:
        source.seek(number - 1)
        limits.check_pixels(*source.size)
        width, height = _true_size(source)
        scale = min(long_edge / max(width, height), 1)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        source.draft(None, size)
        # Loading a TIFF applies its orientation and takes the tag away.
        source.load()
        turn = EXIF_TURNS.get(source.getexif().get(ExifTags.Base.Orientation, 1))
        image = _on_white(source).resize(size, Image.Resampling.LANCZOS, reducing_gap=2).convert("RGB")
        return image if turn is None else image.transpose(turn)


def turned(image: Image.Image, degrees: float) -> Image.Image:
    """Clockwise, on white paper large enough to hold it."""
    return image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    formats = ["JPEG", "PNG", "WEBP", "TIFF"]
    if data[4:8] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        formats = ["HEIF"]
    try:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            yield image
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError) as error:
        raise Unreadable("damaged", N_("The image is damaged and cannot be read.")) from error


def _true_size(image: Image.Image) -> tuple[int, int]:
    """A fax has twice as many dots across as down."""
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    is_fax = image.format == "TIFF" and down > 0 and 1.5 < across / down < 2.5
    if not is_fax:
        return image.size
    return image.width, round(image.height * (across / down))


def _on_white(image: Image.Image) -> Image.Image:
    """In 8-bit grey or RGB, with white in place of what is transparent."""
    if image.mode.startswith("I"):
        return image.point(lambda value: value / 256).convert("L")
    is_grey = image.mode in {"1", "L", "LA"}
    is_huge = image.width * image.height > MOST_IN_COLOUR
    mode = "L" if is_grey or is_huge else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    if not image.mode.endswith("A"):
        image = image.convert("RGBA")
    paper = Image.new(mode, image.size, "white")
    paper.paste(image, mask=image.getchannel("A"))
    return paper
