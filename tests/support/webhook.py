"""A destination on loopback, for Apprise's json:// and for the heartbeat."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Webhook(ThreadingHTTPServer):
    """Set `status` to make it refuse, and `stall` to "silent" or "drip" to make it hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"json://{self.address}/hook"
        self.status, self.stall = 200, None
        self.paths = []  # of every request
        self.received = []  # the posts that it took: title, message, attachments
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.paths.append(self.path)
        if server.stall:
            return self._stall(drip=server.stall == "drip")
        if body and server.status == 200:
            server.received.append(json.loads(body))
        self.send_response(server.status)
        self.end_headers()
        self.wfile.write(self.path.encode())  # as real services quote the URL in their errors
        return None

    do_GET = do_POST

    def _stall(self, drip):
        with suppress(OSError):
            while not self.server.closing.wait(0.05):
                if drip:
                    self.wfile.write(b"H")

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Yield a running `Webhook`."""
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def hook():
    with serving() as server:
        yield server
