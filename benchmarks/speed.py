"""Every timing, on installed commands, beside kb-recall 0.3.0: `uv run benchmarks/speed.py [--write-docs]`."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

import arrangement_times  # noqa: E402
import command_times  # noqa: E402
import hook_times  # noqa: E402
import report  # noqa: E402
import server_times  # noqa: E402
import stores  # noqa: E402
import worker_memory  # noqa: E402
from measuring import Row  # noqa: E402
from support.person import scratch_folder  # noqa: E402

PARTS = ("hooks", "server", "commands", "branches", "bulk")


def install(folder, *requirement):
    """Both are installed in the same way, each in an environment of its own."""
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder, *requirement], check=True, cwd=folder
    )
    return folder / "bin"


def measure(scratch, options):
    new, old = (
        install(scratch / "new", "--reinstall-package=kb-recall", ROOT),
        install(scratch / "old", "kb-recall==0.3.0"),
    )
    for number, size in enumerate(stores.SIZES):
        if number not in options.sizes:
            continue
        ours, samples = stores.build(scratch / "ours", new, size, options.seed)
        theirs, _ = stores.build(scratch / "theirs", old, size, options.seed, old_format=True)
        words = stores.Words(options.seed)
        words.chance.seed(options.seed + 1)  # the same vocabulary, but not the same sentences
        ours.save(words.note())
        if "hooks" in options.parts:
            yield from hook_times.measure(ours, theirs, size, samples, words, options.runs)
            if size.notes == 5_000:
                yield from hook_times.measure_hosts(ours, words, options.runs)
        if "server" in options.parts:
            yield from server_times.measure(ours, theirs, size, samples, words, options.runs)
        if "commands" in options.parts:
            yield from command_times.measure(ours, size, samples, words, options.runs)
        if "memory" in options.parts:
            yield from worker_memory.measure(ours, samples, words, options.events)
        if "branches" in options.parts and size.notes == 5_000:
            yield from arrangement_times.measure(ours, theirs, samples, words, options.runs)
        for person in (ours, theirs):
            shutil.rmtree(person.home, ignore_errors=True)  # a background job may still be writing there
    if "bulk" in options.parts:
        person, _ = stores.build(scratch / "bulk", new, stores.SIZES[0], options.seed)
        yield from command_times.measure_bulk(person, stores.Words(options.seed + 1), options.bulk_notes)


def growth(rows):
    """From 5,000 to 50,000 notes."""
    times = {(row.group, row.measure, row.size): row.seconds for row in rows if row.seconds}
    ratios = {}
    for (group, measure, size), took in times.items():
        if size != "50,000" or (group, measure, "5,000") not in times or group == hook_times.WITHOUT_SERVER:
            continue
        name = measure
        if "`" in measure:  # a command and a tool may share a name
            name = f"{measure} ({group.split()[0].rstrip(',')})"
        ratios[name] = took / times[group, measure, "5,000"]
    named = [name for name in ratios if name.startswith(("An opening", "`save_memory`"))]
    for name in dict.fromkeys([*sorted(ratios, key=ratios.get, reverse=True)[:3], *named]):
        yield Row(
            "Growth in time from 5,000 to 50,000 notes: the worst three, the opening and a save",
            name,
            "",
            ratios[name],
            12,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=[*PARTS, "memory"], default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=range(len(stores.SIZES)), help="numbers from 0")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--bulk-notes", type=int, default=5_000, help="of a large job; ten times as many are timed too")
    parser.add_argument("--events", type=int, default=100_000, help="for the part `memory`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--write-docs", action="store_true", help="replace the table in docs/performance.md")
    options = parser.parse_args()
    rows = []
    with scratch_folder() as scratch:
        for row in measure(Path(scratch), options):
            print(row.size, row.measure, file=sys.stderr)
            rows.append(row)
    print(report.tables([*rows, *growth(rows)]))
    if options.write_docs:
        page = ROOT / "docs/performance.md"
        generated = re.compile(r"(?<=<!-- speed.py -->\n).*?(?=<!-- end -->)", re.DOTALL)
        table = report.headlines(rows)
        page.write_text(generated.sub(lambda _: f"\n{table}\n\n", page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
