"""Killing writers at random moments. `python tests/support/killing.py 1000` is the long run."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.person import scratch_folder
from support.team import sync_all, team

OLD_README = (
    "# Old — Knowledge Base\n\n<overview>\nWritten by 0.3.0\n</overview>\n\n<checklist>\n- [ ] The end\n</checklist>\n"
)
STRAY_NOTE = "- **2026-01-02** [id:f{step:07}]: Folded {step}\n  <!-- recall {{}} -->\n"
KINDS = ("save", "promote", "import", "convert", "sync", "edit", "move", "fold", "forget")


class Killings:
    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        _, self.ana, self.bo = team(folder, "Ana", "Bo")
        readme = self.ana.kb / "pay/README.md"
        readme.write_text(readme.read_text() + "\n## Related tickets\n")  # it stays last, so a torn file lacks it
        self.acknowledged, self.promoted, self.killed = set(), set(), Counter()
        self.reworded, self.forgotten = set(), set()  # steps, whether or not they were killed
        self.retired, self.places = set(), {}  # by title, of those that were not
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
            # Each has a file of its own, since importing a changed file again replaces its notes.
            return ["import", self.ana.write(self.ana.home / f"lessons-{step}.md", lessons), "--yes"]
        if kind == "convert":
            self.ana.write(self.ana.kb / f"old-{step}/README.md", OLD_README)
            return ["setup", "--yes", "--host", "claude"]
        if kind == "edit":
            note = self.ana.save(f"[gotcha] Worded {step}")
            self.ana.recall("promote", note)
            self.reworded.add(step)
            return ["edit", note, "--text", f"Reworded {step}"]
        if kind == "move":
            note = self.ana.save(f"[gotcha] Moved {step}")
            self.acknowledged.add(f"Moved {step}")
            return ["move", note, "--to", "_project"]
        if kind == "fold":
            self.ana.write(
                self.ana.kb / f"stray-{step}/README.md", f"# Stray\n\n## Checklist\n\n- Folded task {step}.\n"
            )
            self.ana.write(self.ana.kb / f"stray-{step}/memories-cy.md", STRAY_NOTE.format(step=step))
            self.acknowledged.add(f"Folded {step}")
            return ["move", f"stray-{step}", "--to", "pay"]
        if kind == "forget":
            self.forgotten.add(step)
            return ["forget", *(self.ana.save(f"[bug] Forgotten {step}.{number}") for number in range(2))]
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
            self.acknowledge(kind, step)
        self.check(pulled=False)

    def acknowledge(self, kind, step):
        saved = {"save": f"Saved {step}", "import": f"Imported {step}.2", "edit": f"Reworded {step}"}
        if kind in saved:
            self.acknowledged.add(saved[kind])
        elif kind == "promote":
            self.promoted.add(f"Promoted {step}")
        elif kind == "move":
            self.places[f"Moved {step}"] = "_project"
        elif kind == "fold":
            self.places[f"Folded {step}"] = "pay"
        elif kind == "forget":
            self.retired.add(f"Forgotten {step}.0")

    def check(self, pulled):
        done = self.ana.run(self.ana.scripts / "recall", "log", "--json")
        notes = json.loads(done.stdout)
        titles = Counter(note["title"] for note in notes)
        assert self.places.items() <= {note["title"]: note["feature"] for note in notes}.items()
        assert self.retired.isdisjoint(titles)
        assert all(titles[f"Worded {step}"] + titles[f"Reworded {step}"] == 1 for step in self.reworded)
        assert all(titles[f"Forgotten {step}.0"] == titles[f"Forgotten {step}.1"] for step in self.forgotten)
        readmes = "".join(path.read_text() for path in self.ana.kb.glob("*/README.md"))
        for stray in self.ana.kb.glob("stray-*"):
            assert f"Folded task {stray.name.removeprefix('stray-')}." in readmes
        assert all("0.3.0" in line for line in done.stderr.splitlines())  # a conversion that was killed
        assert max(titles.values(), default=1) == 1
        assert {title for title in self.acknowledged if pulled or not title.startswith("Pulled")} <= set(titles)
        for path in self.ana.kb.glob("*/memories-*.md"):
            text = path.read_text()
            assert len(re.findall(r"^- ", text, re.MULTILINE)) == text.count(" -->\n"), path
            assert text or path.parent.name.startswith("stray-"), path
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
    with scratch_folder() as scratch:
        print(dict(kill_writers(Path(scratch), int(sys.argv[1]), seed=int([*sys.argv, 1][2]))))
