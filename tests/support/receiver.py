"""A loopback server for webhooks. It keeps what it receives, and answers with its `status` and `headers`.

With `drips`, it sends its headers a byte at a time, and never ends them.
"""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.flush_headers()
        with suppress(OSError):
            while self.server.drips:
                self.wfile.write(b"x")
                time.sleep(0.02)
            self.end_headers()

    def log_message(self, *args):
        pass


@contextmanager
def receiving():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/hook"
        server.headers, server.drips = {}, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.drips = False
        server.shutdown()
