"""The review screen as a browser without JavaScript has it."""

from unittest.mock import patch

from lxml import html

from tests.support.documents import add
from tests.support.scripted import Scripted


def scripted(text, *replies, **options):
    """A stored document for which the engine gave these replies."""
    with patch("review.services.pipeline.engines.engine", return_value=Scripted(*replies)):
        return add(text, **options)


def words_of(element):
    return " ".join(element.text_content().split())


class Screen:
    def __init__(self, client, document, query=""):
        self.client, self.address = client, document.get_absolute_url() + query
        self._show(client.get(self.address))

    def _show(self, response):
        self.response, self.status = response, response.status_code
        self.page = html.fromstring(response.content.decode())
        self.form = self.page.get_element_by_id("sheet")

    def __getitem__(self, key):
        return self.form.inputs[f"f.{key}"].value

    def __setitem__(self, key, text):
        self.form.inputs[f"f.{key}"].value = text

    def text(self, element_id="sheet"):
        return words_of(self.page.get_element_by_id(element_id))

    @property
    def buttons(self):
        return self.page.xpath("//button[@name='action']/@value")

    @property
    def errors(self):
        return [words_of(sentence) for sentence in self.page.xpath("//*[@data-open]/p")]

    def press(self, action, **more):
        """Only what the page offers can be pressed."""
        assert action in self.buttons, self.buttons
        return self.send(action, **more)

    def send(self, action, **more):
        """Gives the address that it leads to, if that is another."""
        data = {}
        for name, value in self.form.form_values():
            data.setdefault(name, []).append(value.replace("\n", "\r\n"))
        response = self.client.post(self.address, data | {"action": action} | more)
        if response.status_code == 302 and response.url != self.address:
            return response.url
        self._show(self.client.get(self.address) if response.status_code == 302 else response)
        return None

    def give_reason(self, reason):
        self.page.xpath("//input[starts-with(@name, 'reason.')]")[0].value = reason
