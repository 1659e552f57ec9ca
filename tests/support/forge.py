"""Bare repositories served over HTTP on the loopback interface, to those who have a token."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAY_READ, MAY_PUSH = "a-token-to-read", "a-token-to-push"


class Forge(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), GitHandler)
        self.folder = folder
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)


def login_header(token):
    return "AUTHORIZATION: basic " + base64.b64encode(f"job:{token}".encode()).decode()


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "").partition(" ")[2]).decode()
        token = login.partition(":")[2]
        if token not in (MAY_READ, MAY_PUSH):
            self.reply(401, b"WWW-Authenticate: Basic\r\n\r\n")
        elif token == MAY_READ and "receive-pack" in self.path:
            self.reply(403, b"\r\n")
        else:
            self.reply(200, self.ask_git(body))

    do_POST = do_GET

    def ask_git(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        return subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout

    def reply(self, status, headers_and_body):
        self.send_response(status)
        self.flush_headers()
        self.wfile.write(headers_and_body)

    def log_message(self, *_):
        pass
