"""People working at random on one shared KB. `python tests/support/simulation.py 1000` is the long run."""

import json
import random
import re
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.person import scratch_folder
from support.team import shared_files, sync_all, take_in, team, team_on_the_codes_remote

ACTIONS = {
    "save": 30,
    "promote": 10,
    "append": 8,
    "rewrite": 5,
    "edit": 7,
    "retire": 7,
    "feature": 4,
    "reword": 5,
    "move": 7,
    "fold": 2,
    "forget": 3,
    "import_": 3,
    "sync": 18,
    "git": 11,
    "fetch": 8,
}


class Worker:
    def __init__(self, person, server, chance, saved):
        self.person, self.server, self.chance, self.saved = person, server, chance, saved

    def _slug(self):
        return self.chance.choice(self._slugs())

    def _slugs(self):
        readmes = self.person.kb.glob("*/README.md")
        return sorted(path.parent.name for path in readmes if "moved_to:" not in path.read_text())

    def _current_notes(self, most):
        loaded = self.server.call("load_feature_context", slug=self._slug())
        notes = re.findall(r"^- \[id:(\w+)\]", loaded, re.MULTILINE)
        return self.chance.sample(notes, min(most, len(notes)))

    def _current_note(self):
        return next(iter(self._current_notes(1)), None)

    def save(self, step, link=""):
        title = f"Finding number {step}"
        tag = self.chance.choice(["gotcha", "rule", "decision", "bug"])
        reply = self.server.call(
            "save_memory", content=f"[{tag}]{link} {title}\nSeen at step {step}.", slug=self._slug()
        )
        self.saved[re.search(r"\[id:(\w+)\]", reply)[1]] = title

    def promote(self, step):
        if note := self._current_note():
            for _ in range(2):
                self.server.call("promote_memory", id=note, to_project=step % 4 == 0, confirm=True)

    def append(self, step):
        self.server.call(
            "update_readme", slug=self._slug(), section="checklist", content=f"- [ ] Task {step}", mode="append"
        )

    def rewrite(self, step):
        change = {"slug": self._slug(), "section": "overview", "content": f"Overview as of step {step}."}
        for _ in range(2):
            self.server.call("update_readme", **change, confirm=True)

    def edit(self, step):
        if note := self._current_note():
            self.server.call("update_memory", id=note, keywords=[f"word{step}"])

    def retire(self, step):
        if note := self._current_note():
            self.save(step, f"[supersedes:{note}]")

    def reword(self, step):
        if note := self._current_note():
            title = f"Reworded at {step}"
            self.saved[self.person.json("edit", note, "--text", title)["id"]] = title

    def move(self, _):
        if notes := self._current_notes(2):
            self.person.recall("move", *notes, "--to", self._slug())

    def fold(self, _):
        source, destination = self._slug(), self._slug()
        if source not in (destination, "pay"):  # everyone's branch keeps its KB
            agreement = ["--yes"] if source == "_project" else []  # no other fold may ask
            self.person.recall("move", source, "--to", destination, *agreement)

    def forget(self, _):
        if notes := self._current_notes(2):
            self.person.recall("forget", *notes)

    def import_(self, step):
        title = f"Imported at {step}"
        lessons = self.person.write(self.person.home / f"lessons-{step}.md", f"- [gotcha] {title}\n")
        self.person.recall("import", lessons, "--feature", self._slug(), "--yes")
        self.saved |= {note["id"]: title for note in self.person.json("log") if note["title"] == title}

    def feature(self, step):
        slug = f"feature-{self.chance.randrange(12)}"  # few names, so that two people often pick the same
        self.server.attempt(
            "init_feature", name=f"Made at {step}", slug=slug, summary=f"Since {step}", branch=f"f/{step}"
        )

    def sync(self, _):
        self.person.recall("sync")

    def fetch(self, _):
        """Where the KB is on the code's remote, this brings teammates' notes."""
        self.person.git("fetch", "-q", "--all")
        take_in(self.person)

    def git(self, step):
        self.person.commit(f"Step {step}", cwd=self.person.kb)
        self.person.git("pull", "-q", self.chance.choice(["--rebase", "--no-rebase"]), "--no-edit", cwd=self.person.kb)
        self.person.git("push", "-q", cwd=self.person.kb)


def simulate(folder, steps, seed, make_team=team):
    """Raises if any step needs a person, if the clones end up different, or if a note or task is lost or doubled."""
    chance, saved, done = random.Random(seed), {}, Counter()
    _, *people = make_team(folder, "Ana", "Bo", "Cy", "Di", "Ana")
    with ExitStack() as stack:
        workers = [Worker(person, stack.enter_context(person.server()), chance, saved) for person in people]
        for step, action in enumerate(chance.choices(list(ACTIONS), list(ACTIONS.values()), k=steps)):
            getattr(chance.choice(workers), action)(step)
            done[action] += 1
    sync_all(*people)
    text = b"".join(shared_files(people[0]).values()).decode()
    assert Counter(re.findall(r"\[id:(\w+)\]: \*\*\[", text)) == Counter(list(saved))
    assert len(re.findall(r"Task \d+", text)) == len(set(re.findall(r"Task \d+", text))) == done["append"]
    assert "<<<<<<<" not in text
    logs = [sorted(person.json("log", "--retired"), key=json.dumps) for person in people]
    assert all(log == logs[0] for log in logs)
    assert {note["id"]: note["title"] for note in logs[0]} == saved
    return done


if __name__ == "__main__":
    for each_team in (team, team_on_the_codes_remote):
        with scratch_folder() as scratch:
            print(dict(simulate(Path(scratch), int(sys.argv[1]), int([*sys.argv, 1][2]), each_team)))
