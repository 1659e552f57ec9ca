"""Killing writers at random moments. `python tests/support/killing.py 1000` is the long run."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.team import sync_all, team

OLD_README = (
    "# Old — Knowledge Base\n\n<overview>\nWritten by 0.3.0\n</overview>\n\n<checklist>\n- [ ] The end\n</checklist>\n"
)
KINDS = ("save", "promote", "import", "convert", "sync")


class Killings:
    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        _, self.ana, self.bo = team(folder, "Ana", "Bo")
        readme = self.ana.kb / "pay/README.md"
        readme.write_text(readme.read_text() + "\n## Related tickets\n")  # it stays last, so a torn file lacks it
        self.acknowledged, self.promoted, self.killed = set(), set(), Counter()
        self.durations = dict.fromkeys(KINDS, 0.05)

    def command(self, kind, step):
        """What to run, with whatever it needs put in place."""
        if kind == "save":
            return ["save", f"[gotcha] Saved {step}"]
        if kind == "promote":
            self.acknowledged.add(f"Promoted {step}")
            return ["promote", self.ana.save(f"[gotcha] Promoted {step}")]
        if kind == "import":
            lessons = "".join(f"- Imported {step}.{number}\n" for number in range(3))
            return ["import", self.ana.write(self.ana.home / "lessons.md", lessons), "--yes"]
        if kind == "convert":
            self.ana.write(self.ana.kb / f"old-{step}/README.md", OLD_README)
            return ["setup", "--yes", "--host", "claude"]
        self.acknowledged.add(f"Pulled {step}")
        self.bo.recall("promote", self.bo.save(f"[gotcha] Pulled {step}"))
        self.bo.recall("sync")
        return ["sync"]

    def step(self, step):
        """The clock starts when the index is opened, so that kills land in the work and not in Python's start."""
        kind = KINDS[step % len(KINDS)]
        command = [self.ana.scripts / "recall", *self.command(kind, step)]
        opened = self.ana.store / ".cache/projects/shop/index.db-wal"
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.ana.project, env=self.ana.env, **options) as process:
            while process.poll() is None and not opened.exists():
                time.sleep(0.001)
            with suppress(subprocess.TimeoutExpired):
                process.wait(self.chance.uniform(0, self.durations[kind]))
            for child in _children(process.pid):
                with suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGKILL)
            process.kill()
            error = process.stderr.read().decode()
        assert "Traceback" not in error, error
        self.durations[kind] *= 0.8 if process.returncode == 0 else 1.05
        self.killed[kind] += process.returncode != 0
        if process.returncode == 0:
            self.acknowledged |= {"save": {f"Saved {step}"}, "import": {f"Imported {step}.2"}}.get(kind, set())
            self.promoted |= {f"Promoted {step}"} if kind == "promote" else set()
        self.check(pulled=False)

    def check(self, pulled):
        done = self.ana.run(self.ana.scripts / "recall", "log", "--json")
        titles = Counter(note["title"] for note in json.loads(done.stdout))
        assert all("0.3.0" in line for line in done.stderr.splitlines())  # a conversion that was killed
        assert max(titles.values(), default=1) == 1
        assert {title for title in self.acknowledged if pulled or not title.startswith("Pulled")} <= set(titles)
        for path in self.ana.kb.glob("*/memories-*.md"):
            text = path.read_text()
            assert len(re.findall(r"^- ", text, re.MULTILINE)) == text.count(" -->\n") > 0, path
        assert all(path.read_text().endswith("- [ ] The end\n") for path in self.ana.kb.glob("old-*/README.md"))
        readme = (self.ana.kb / "pay/README.md").read_text()
        assert "## Related tickets" in readme
        assert all(readme.count(f"{title}**") == 1 for title in self.promoted)


def _children(pid):
    """Git runs in a session of its own, and dies with its parent only in a power cut."""
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


def kill_writers(folder, kills, seed):
    killings, step = Killings(folder, seed), 0
    while killings.killed.total() < kills:
        killings.step(step)
        step += 1
    sync_all(killings.ana, killings.bo)
    killings.check(pulled=True)
    return killings.killed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(kill_writers(Path(scratch), int(sys.argv[1]), seed=int([*sys.argv, 1][2]))))
