"""Claude Code's transcripts, written as it writes them. tests/hosts/test_real_transcripts.py runs the real agents."""

import json
import re
import uuid
from datetime import UTC, datetime


class ClaudeTalk:
    def __init__(self, person, cwd=None, branch="main", when=None, folder=None):
        self.id = str(uuid.uuid4())
        self.cwd, self.branch, self.when = str(cwd or person.project), branch, when
        projects = (folder or person.home / ".claude") / "projects"
        self.path = projects / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def line(self, kind, content, **fields):
        record = {
            "parentUuid": None,
            "isSidechain": False,
            "type": kind,
            "message": {"role": kind, "content": content},
            "uuid": str(uuid.uuid4()),
            "timestamp": self.when or datetime.now(UTC).isoformat(),
            "cwd": self.cwd,
            "sessionId": self.id,
            "gitBranch": self.branch,
        }
        return json.dumps(record | fields, separators=(",", ":")) + "\n"

    def append(self, text):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
        return self

    def user(self, text, **fields):
        return self.append(self.line("user", text, **fields))

    def reply(self, text):
        return self.append(self.line("assistant", [{"type": "text", "text": text}]))

    def start_call(self, tool, **arguments):
        call = f"toolu_{uuid.uuid4().hex}"
        self.append(self.line("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]))
        return call

    def result(self, call, output, failed=False):
        return self.user([{"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}])

    def call(self, tool, output="", failed=False, **arguments):
        return self.result(self.start_call(tool, **arguments), output, failed)

    def fork(self, person):
        """It starts with a record of its own, and then has a copy of each line."""
        fork = ClaudeTalk(person, self.cwd, self.branch)
        fork.append(json.dumps({"type": "queue-operation", "timestamp": datetime.now(UTC).isoformat()}) + "\n")
        return fork.append(self.path.read_text("utf-8").replace(self.id, fork.id))


def told(person):
    """As after `recall setup`, which tells the person that conversations are read."""
    person.recall("config", "history", "true")
    return person


def found(person, *arguments, **options):
    return [hit["id"] for hit in person.json("history", *arguments, **options)]


def cached_bytes(person):
    files = [path for path in person.store.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files).lower()
