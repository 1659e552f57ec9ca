"""Commands, against what they cannot do without: importing Typer, or running plain git."""

import shutil
import statistics

from measuring import Row, peak_megabytes, run, seconds, side_by_side
from support.person import Person

EVERYDAY = "Everyday commands, against importing Typer"
OTHERS = "Other commands, against our start (`recall config opening`)"
BULK = "Large jobs"


def measure(person, size, samples, words, runs):
    def recall(*arguments):
        return run(person, person.scripts / "recall", *arguments)

    note = person.save(words.note())
    for name, arguments in {
        "list": list,
        "search": lambda: words.chance.choice(samples).split()[2:7],
        "show": lambda: [note],
        "save": lambda: [words.note()],
    }.items():
        one, typer = side_by_side(
            lambda: recall(name, *arguments()),
            lambda: run(person, person.scripts / "python", "-c", "import typer"),
            runs,
        )
        yield Row(EVERYDAY, f"`{name}`", size.name, one / typer, 1.5, seconds=one)
    for command in (
        "load",
        "log",
        "explain",
        "config",
        "check",
        "stats",
        "audit",
        "export",
        f"edit {note} --pin",
        f"outcome {note} --success",
    ):
        one, other = side_by_side(lambda: recall(*command.split()), lambda: recall("config", "opening"), min(runs, 3))
        target = 8 if command in ("audit", "export") and size.notes >= 50_000 else None
        yield Row(OTHERS, f"`{command.split()[0]}`", size.name, one / other, target, seconds=one)
    for command in ("audit", "stats"):
        yield Row(
            "Size",
            f"`{command}`'s memory",
            size.name,
            peak_megabytes(person, person.scripts / "recall", command),
            500,
            " MB",
        )
    yield from _sync(person, size, words, runs)


def _sync(person, size, words, runs):
    """Ten notes go out and ten come in. Each way is timed on its own round of changes."""
    remote = person.home / "kb.git"
    person.git("init", "-q", "--bare", remote)
    person.recall("share", remote, "--yes")
    teammate = Person(person.home / "cy", "Cy", clone_of=person.project, scripts=person.scripts).register()
    teammate.recall("join", remote, "--yes")

    def plain_git():
        """Without the hooks that we install, which would slow down what we are compared with."""
        for command in ("add -A", "commit -qm notes", "pull -q --no-edit", "push -q"):
            run(person, "git", "-C", person.kb, "-c", "core.hooksPath=/dev/null", *command.split())

    with person.server() as mine, teammate.server() as theirs:

        def after_changes(action):
            teammate.recall("sync")
            for server in [mine, theirs] * 10:
                server.call("save_memory", slug="f0", content=words.note())
            teammate.recall("sync")
            return seconds(action)

        rounds = [
            [
                after_changes(lambda: person.recall("sync")),
                after_changes(plain_git),
                seconds(lambda: person.recall("config", "opening")),
            ]
            for _ in range(min(runs, 5))
        ]
    one, plain, start = map(statistics.median, zip(*rounds, strict=True))
    yield Row(
        "Sync of ten notes each way",
        "Against 2 × plain git + our start",
        size.name,
        one / (2 * plain + start),
        1,
        seconds=one,
    )


def measure_bulk(person, words, few):
    many = 10 * few
    recall, times, merges = person.scripts / "recall", {}, {}
    save = statistics.median(seconds(lambda: person.save(words.note())) for _ in range(7))
    for count in (few, many):
        lessons = person.write(
            person.home / "lessons.md", "".join(f"- **{words(8)}**: {words(36)}\n" for _ in range(count))
        )
        shutil.rmtree(person.kb / "_project", ignore_errors=True)
        person.recall("list")
        peak = []
        command = ["import", lessons, "--feature", "_project", "--yes"]
        times[count] = seconds(lambda: peak.append(peak_megabytes(person, recall, *command)))
        base = (person.kb / "_project/memories-ana.md").read_text()
        sides = [base.replace("---\n\n", f"---\n\n- **2026-12-31** [id:{side * 8}]: New\n\n", 1) for side in "ab"]
        paths = [person.write(person.home / name, text) for name, text in zip("oab", [base, *sides], strict=True)]
        merges[count] = seconds(lambda: person.recall("merge-driver", *paths, "f/memories-ana.md"))
    yield Row(BULK, f"Importing {few:,} notes, against one `save`", "", times[few] / save, 10, seconds=times[few])
    yield Row(BULK, f"Importing {many:,}, against {few:,}", "", times[many] / times[few], 12, seconds=times[many])
    yield Row(BULK, f"Memory to import {many:,}", "", peak[0], 500, " MB")
    growth = merges[many] / merges[few]
    yield Row(BULK, f"Merging a journal of {many:,}, against {few:,}", "", growth, 12, seconds=merges[many])
