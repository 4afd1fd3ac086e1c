from django.db import models

from review.models.documents import Document


class Stack(models.Model):
    """A file that was split, kept as it came. Each of its documents has a file of its own, with only its pages."""

    # The document that was uploaded, which became the first part.
    first = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL, related_name="+")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, db_index=True)
    media_type = models.CharField(max_length=100)
    pages = models.PositiveIntegerField()
    # `Reading.to_json` of the whole file, so that splitting it differently needs no OCR.
    reading = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Part(models.Model):
    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="part")
    stack = models.ForeignKey(Stack, on_delete=models.CASCADE, related_name="parts")
    # Counted in the stack, from 1.
    pages = models.JSONField()
    # A person chose these pages, so no further cut is proposed.
    is_confirmed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Pages {self.page_ranges} of stack {self.stack_id}"

    @property
    def page_ranges(self) -> str:
        """Such as "1–3, 5"."""
        ranges: list[list[int]] = []
        for number in self.pages:
            if ranges and ranges[-1][-1] == number - 1:
                ranges[-1].append(number)
            else:
                ranges.append([number])
        return ", ".join(str(pages[0]) if len(pages) == 1 else f"{pages[0]}–{pages[-1]}" for pages in ranges)
