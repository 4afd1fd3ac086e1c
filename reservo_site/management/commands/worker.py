import threading
from typing import Any

from django.conf import settings

from reservo_site.management.base import ReservoCommand
from reservo_site.work import worker


class Command(ReservoCommand):
    help = "Process queued work, without serving the site."

    def handle(self, *args: Any, **options: Any) -> None:
        with worker.running():
            self.stderr.write(f"Working with {settings.RESERVO.worker_threads} threads.", str)
            threading.Event().wait()
