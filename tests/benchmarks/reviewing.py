"""A reviewer at a real server, without a browser."""

import re
import time
import urllib.request
from collections import defaultdict
from urllib.error import HTTPError
from urllib.parse import urlencode

from tests.support.site import PASSWORD


class Reviewer:
    def __init__(self, url, name):
        self.url, self.seconds, self.refusals = url, defaultdict(list), []
        self.opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        self.path = self.page = ""
        self.go("login", "/accounts/login/")
        self.go("login", "/accounts/login/", username=name, password=PASSWORD)

    def go(self, step, path, **form):
        """Follows redirects, so a step's time includes the page that it leads to."""
        data = urlencode(form | {"csrfmiddlewaretoken": self.value("csrfmiddlewaretoken")}).encode() if form else None
        started = time.perf_counter()
        try:
            with self.opener.open(self.url + path, data, timeout=120) as response:
                self.page, self.path = response.read().decode(), response.url.removeprefix(self.url)
        except HTTPError as error:
            self.refusals.append((step, error.code))
            return False
        self.seconds[step].append(time.perf_counter() - started)
        return True

    def value(self, name):
        return re.search(rf'name="{name}" value="([^"]*)"', self.page)[1]

    def resolve(self):
        """Waives the error of the document in hand, approves it and opens the next. Gives its id."""
        if not self.path.startswith("/documents/"):
            self.go("next", "/queue/next/", go="1")
        if not (found := re.match(r"/documents/(\d+)/", self.path)):
            return None
        reasons = dict.fromkeys(re.findall(r'name="(reason\.\w+)"', self.page), "The vendor confirmed it")
        if self.go("approve and next", self.path, action="approve", stamp=self.value("stamp"), **reasons):
            return int(found[1])
        self.path = ""
        return None


def percentile(seconds, share=0.95):
    return 1000 * sorted(seconds)[int(share * (len(seconds) - 1))]
