import threading
from typing import Any

from reservo_site.management.base import ReservoCommand
from reservo_site.work import jobs, worker


class Command(ReservoCommand):
    help = "Process queued work, without serving the site."

    def handle(self, *args: Any, **options: Any) -> None:
        with worker.running():
            threads = ", ".join(f"{lane} {lane.threads}" for lane in jobs.Lane)
            self.stderr.write(f"Working, with these threads in each lane: {threads}.", str)
            threading.Event().wait()
