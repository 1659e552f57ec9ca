"""Writing the page of `recall browse`, loading it in Chromium and filtering it, on a made-up project."""

import argparse
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from measuring import side_by_side
from stores import Size, build
from support.browser import chromium
from support.person import SCRIPTS, Person, scratch_folder

# Changes a control, and waits until the page is drawn again.
CHANGE = """([selector, value, event]) => {
    const control = document.querySelector(selector);
    control.value = value;
    control.dispatchEvent(new Event(event));
    return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


def project(home, notes):
    """A note in two has markdown, which the plain made-up text would not have."""
    person, _ = build(home, SCRIPTS, Size("", notes, max(notes // 50, 2), notes // 10), seed=1)
    for journal in person.kb.glob("*/memories-bo.md"):
        journal.write_text(journal.read_text().replace(".\n  <!--", ", in `total()`.\n  <!--"))
    return person


def load(tab, page):
    tab.goto("about:blank")
    tab.goto(page.as_uri())
    tab.locator("h1").wait_for()


def processor_clock(tab):
    """Its laps are the milliseconds that the page's thread has worked, which a busy machine alters little."""
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    last = 0

    def lap():
        nonlocal last
        metrics = session.send("Performance.getMetrics")["metrics"]
        before = last
        last = next(each["value"] for each in metrics if each["name"] == "ThreadTime")
        return 1000 * (last - before)

    lap()
    return lap


def measure_work(tab, page):
    tab.goto(page.with_name("empty.html").as_uri())
    lap = processor_clock(tab)

    def change(selector, value, event):
        tab.evaluate(CHANGE, [selector, value, event])
        return lap()

    tab.goto(page.as_uri())
    tab.wait_for_timeout(3000)  # for the search to be prepared
    print(f"Processor time to load and prepare the search: {lap():.0f} ms")
    query = "the stalo when"
    keys = [change("#search", query[:end], "input") for end in range(1, len(query) + 1)]
    print(f"For a key: {statistics.median(keys):.0f} ms, at most {max(keys):.0f}")
    change("#search", "", "input")
    filters = [change("[name=tag]", tag, "change") for tag in ("bug", "rule", "idea", "")]
    print(f"For a filter: {statistics.median(filters):.0f} ms")


def measure(folder, notes, runs):
    page, empty_page = folder / "page.html", folder / "empty.html"
    Person(folder / "bo").register().recall("browse", "-o", empty_page)
    person = project(folder / "ana", notes)
    person.recall("audit")
    ours, audit = side_by_side(lambda: person.recall("browse", "-o", page), lambda: person.recall("audit"), runs)
    print(f"{notes:,} notes, {page.stat().st_size / 1e6:.1f} MB")
    print(f"Writing, against `audit`: {ours / audit:.2f} ({ours:.2f} s)")
    with chromium() as browser:
        tab = browser.new_page()
        full, empty = side_by_side(lambda: load(tab, page), lambda: load(tab, empty_page), runs)
        print(f"Loading, against an empty KB's page: {full / empty:.2f} ({full:.2f} s)")
        measure_work(tab, page)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with scratch_folder() as scratch:
        measure(Path(scratch), options.notes, options.runs)
