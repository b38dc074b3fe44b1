"""ClickHouse's own engine, from chdb, behind the little of its HTTP interface that a driver uses.

    PASSWORD=… python clickhouse_http.py HOST PORT

`owner` may do anything. The session of `reader` has readonly = 1, which also refuses settings.
"""

import base64
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

from chdb.session import Session


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        sql = "\n".join([*parse_qs(urlparse(self.path).query).get("query", []), body])
        user, _, password = base64.b64decode(self.headers["Authorization"][6:]).partition(b":")
        try:
            if user not in SESSIONS or password.decode() != os.environ["PASSWORD"]:
                raise PermissionError("Code: 516. DB::Exception: Authentication failed")
            status, answer = 200, SESSIONS[user].query(sql, "TabSeparated").bytes()
        except Exception as error:
            status, answer = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST


if __name__ == "__main__":
    SESSIONS = {b"owner": Session("data"), b"reader": Session("data")}
    SESSIONS[b"reader"].query("SET readonly = 1")
    HTTPServer((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
