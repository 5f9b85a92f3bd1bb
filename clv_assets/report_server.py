"""Browsers do not follow a link from Dagster's page to a file, so under `clv ui` the report has an address too."""

import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from clv_assets.core.locations import HOST, REPORT


def serve_report(out: Path, port: int) -> None:
    """In the background, until the process ends."""

    class Report(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Under any other name, the request comes from a web page that pointed its own host name here.
            if self.headers["Host"] not in (f"{HOST}:{port}", f"localhost:{port}"):
                return self.send_error(HTTPStatus.FORBIDDEN)
            if not (out / REPORT).exists():
                return self.send_error(HTTPStatus.NOT_FOUND, "Nothing has been published yet")
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write((out / REPORT).read_bytes())
            return None

        def log_message(self, *_: object) -> None:
            pass

    threading.Thread(target=ThreadingHTTPServer((HOST, port), Report).serve_forever, daemon=True).start()
