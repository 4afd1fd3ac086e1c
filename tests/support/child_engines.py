"""Engines and tasks for child processes, which must be able to import them."""

import os
import time

from reservo_site.core.reading import Limits
from reservo_site.core.reading.isolation import RECOGNISERS
from review.extraction.engines.local import LocalEngine


def own_id():
    yield os.getpid()


def recognisers_id():
    yield from RECOGNISERS.run(Limits(), own_id)


class UsesOcr(LocalEngine):
    def read(self, *arguments):
        list(recognisers_id())
        return super().read(*arguments)


class Hangs(LocalEngine):
    def read(self, *arguments):
        time.sleep(600)


class Greedy(LocalEngine):
    def read(self, *arguments):
        return bytearray(2 * Limits.memory_mb * 2**20)


class Crashes(LocalEngine):
    def read(self, source, *arguments):
        raise ValueError(source.text)
