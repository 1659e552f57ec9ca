"""A stdio MCP client small enough to time a server with."""

import json
import subprocess
from typing import NamedTuple


class Result(NamedTuple):
    text: str
    is_error: bool


class McpClient:
    def __init__(self, command, cwd, env):
        self.process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.sent = 0
        client = {"name": "tests", "version": "1"}
        self.greeting = self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.sent += 1
        self._send({"id": self.sent, "method": method, "params": params})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != self.sent:
            pass
        return reply["result"]

    def tools(self):
        return self.request("tools/list")["tools"]

    def attempt(self, tool, /, _meta=None, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=_meta or {})
        return Result("\n".join(part["text"] for part in result["content"]), bool(result.get("isError")))

    def call(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.text
        return result.text

    def refusal(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.is_error, result.text
        return result.text

    def close(self):
        self.process.stdin.close()
        self.process.wait(20)
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
