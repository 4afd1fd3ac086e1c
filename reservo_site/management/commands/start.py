from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string
from waitress.server import create_server

from reservo_site import home
from reservo_site.accounts.first_admin import create_first_admin
from reservo_site.core.reading import ocr
from reservo_site.management.base import ReservoCommand
from reservo_site.work import worker


def address_of(host: str, port: int) -> str:
    """As a browser on this machine takes it."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Command(ReservoCommand):
    help = "Serve the site, with its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="also load the samples")
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        server = self.listen(host, port)
        with home.lock(settings.RESERVO.home):
            password = create_first_admin()
        if password:
            self.stderr.write(f"Log in as admin with the password {password} (shown only once).", str)
        if demo:
            self.stderr.write("Loading the samples…", str)
            for loader in settings.DEMO_LOADERS:
                import_string(loader)()
        if not settings.RESERVO.url and host not in {"127.0.0.1", "localhost", "::1"}:
            self.stderr.write("Set RESERVO_URL to the address that people will use; others are refused.", str)
        if not ocr.is_installed():
            self.stderr.write("OCR is not installed, so scans and photos cannot be read. All else works.", str)
        address = settings.RESERVO.url or address_of(host, port)
        with worker.running():
            self.stderr.write(f"Reservo Review is at {address} (data in {settings.RESERVO.home}).", str)
            server.run()

    def listen(self, host: str, port: int) -> Any:
        if not 0 < port < 65536:
            raise CommandError(f"{port} is no port number.")
        try:
            return create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=settings.RESERVO.web_threads,
                max_request_body_size=settings.RESERVO.max_request_mb * 2**20,
                # Django reads X-Forwarded-Proto itself, and only when RESERVO_URL is https.
                clear_untrusted_proxy_headers=False,
                ident="Reservo Review",
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try another --host or --port.") from None
