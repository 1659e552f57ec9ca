"""Running a page's `console` blocks. `uv run tests/support/walkthrough.py GUIDE.md` rewrites their output."""

import re
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.person import Person, scratch_folder
from support.team import with_code_remote

REMOTE = "git@example.com:team/shop.git"
_STEP = re.compile(r"^(ana|bo|)\$ (.*(?:\n> .*)*)\n((?:(?!(?:ana|bo|)\$ |```).*\n)*)", re.MULTILINE)
_ID = re.compile(r"\b[0-9a-f]{8}\b")


class Walkthrough:
    """Ana and Bo each have a clone of `shop`, whose `origin` is REMOTE."""

    def __init__(self, folder):
        self.folder = folder
        ana = Person(folder / "ana", "Ana")
        self.people = {"": ana, "ana": ana, "bo": Person(folder / "bo", "Bo", clone_of=ana.project)}
        remote = with_code_remote(ana, folder / "shop.git")
        for person in self.people.values():
            person.git("config", "--global", f"url.{remote}.insteadOf", REMOTE)
            person.git("remote", "set-url", "origin", REMOTE)
        self.real_ids = {}  # by the id that the page shows

    def replay(self, page):
        """The page with each command's real output."""
        return _STEP.sub(self._step, page)

    def _step(self, step):
        name, command, shown = step.groups()
        script = _ID.sub(lambda found: self.real_ids.get(found[0], found[0]), command.replace("\n> ", "\n"))
        output = self.people[name].run("sh", "-c", f"exec 2>&1; {script}").stdout.replace(str(self.folder), "/home")
        new = [each for each in dict.fromkeys(_ID.findall(output)) if each not in self.real_ids.values()]
        planned = [each for each in dict.fromkeys(_ID.findall(shown)) if each not in self.real_ids]
        self.real_ids.update(zip([*planned, *new[len(planned) :]], new, strict=False))
        shown_ids = {real: each for each, real in self.real_ids.items()}
        output = _ID.sub(lambda found: shown_ids[found[0]], output)
        return f"{name}$ {command}\n" + re.sub(r" +\n", "\n", output)


def without_dates(page):
    """A commit's id depends on its date."""
    return re.sub(r"\d{4}-\d\d-\d\d|\d+ minutes?|(?<=Merged as )[0-9a-f]+", "", page)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        path = Path(sys.argv[1])
        path.write_text(Walkthrough(Path(scratch)).replay(path.read_text("utf-8")), "utf-8")
