"""Has a release write a store, and keeps it with what that release printed of it.

    python tests/support/released_store.py FOLDER_OF_ITS_COMMANDS tests/stores/format-N

The format's fixture is made once, and is never rewritten by a later release.
"""

import json
import shutil
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.person import Person, scratch_folder

HOME = "$HOME"
SETTINGS = {"opening_chars": 9000, "block_idle": False, "username": "Ana María"}
# A rule of git's inside the fixture would keep part of it out of this repository.
STORED_GITIGNORE = "gitignore"
QUERIES = ("rounding cent", "返金", "retry_job", "ledger")


def write_payments(ana):
    ana.switch("feat/SHOP-412-refunds")
    ana.recall("init", "Refunds: part 1", "--slug", "refunds", "--summary", "Refund part of an order, #1 wish")
    cent = ana.save("[gotcha] Split refunds lose a cent\nRounding is per line.", "--file", "src/pay.py::refund")
    ana.recall("promote", cent)
    window = ana.save("[rule] The refund window MUST be 14 days", "--keyword", "refund window")
    ana.recall("promote", window)
    longer = ana.save(f"[rule][supersedes:{window}] The refund window MUST be 30 days")
    ana.recall("promote", longer, "--to-project", "--yes")
    ana.save("[constraint] Never destroy the ledger", "--command", r"terraform\s+destroy", "--guard")
    ana.save("[pattern] Amounts are List<Cents>\n\n```py\n# cents\n- total\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    ana.save("[decision] 返金は非同期 🧾 été\n<!-- recall {} -->\n- nested\n  - deeper", "--source", "a call with Bo")
    ana.save("No tag, and a title of some length with *stars* and `code`. " * 4, "--always")
    bug = ana.save("[bug] retry_job runs twice", "--file", "src/**/*.py", "--file", "src/pay.py:4-5")
    ana.save(f"[decision][resolved:{bug}] retry_job takes a lock")
    ana.recall("forget", ana.save("[idea] Refund by pigeon"), "--yes")
    ana.recall("forget", ana.save("[idea] Purged words"), "--purge", "--yes")
    ana.recall("merge", ana.save("[gotcha] Cents go missing", "--keyword", "penny"), cent, "--yes")
    ana.save("[handoff] First day\nNext: tests")
    ana.save("[handoff] Second day\nNext: docs")
    with ana.server() as server:
        server.call("report_miss", slug="refunds", description="Nobody said that the ledger is append-only")
        for section, content in {
            "key_files": "- `src/pay.py`: charges and refunds",
            "checklist": "- [x] Design\n- [ ] Ship",
            "architecture": "### Queue\n\nOne worker.\n\n| Step | Owner |\n|---|---|\n| Capture | Bo |",
        }.items():
            server.call("update_readme", slug="refunds", section=section, content=content, mode="append")
    return cent, longer


def write_as_teammate(bo, cent, rule):
    bo.save(f"[rule][contradicts:{rule}] Gift cards MUST never be refunded")
    bo.save(f"[idea][relates:{cent}] Round once, at the end")
    bo.recall("edit", cent, "--keyword", "rounding", "--pin")
    bo.recall("edit", cent, "--still-true")
    bo.recall("outcome", cent, "--failure", "--detail", "Not for yen")
    for _ in range(4):
        bo.recall("outcome", rule, "--success")


def write_other_kbs(ana):
    for name, ending in (("tax", []), ("coupons", ["--abandoned"])):
        ana.switch(f"feat/{name}")
        ana.save(f"[gotcha] The {name} service times out", "--keyword", f"{name} service")
        ana.save(f"[decision] We cache {name} for an hour")
        ana.recall("finish", "--yes", *ending)
    ana.switch("feat/SHOP-412-refunds")
    ana.save("[rule] Every branch needs a ticket", "--feature", "_project")
    ana.save("[preference] Keep my diffs small")
    ana.save("[preference] Answer me briefly", "--feature", "_global")


def printed(person):
    """What the commands print, by their arguments."""
    commands = [["log", "--retired"], ["list"], ["config"], *(["search", query] for query in QUERIES)]
    commands += [["load", feature["slug"]] for feature in person.json("list")]
    commands += [["show", note["id"]] for note in person.json("log", "--retired")]
    return {" ".join(command): person.json(*command) for command in commands}


def keep(person, folder):
    skipped = shutil.ignore_patterns(".git", ".cache", ".state", "usage.*")
    shutil.copytree(person.store, folder / "store", ignore=skipped)
    for path in list(folder.rglob(".gitignore")):
        path.rename(path.with_name(STORED_GITIGNORE))
    config = folder / "store/config.json"
    config.write_text(config.read_text("utf-8").replace(str(person.home), "~"), "utf-8")
    output = json.dumps(printed(person), indent=1, ensure_ascii=False)
    (folder / "printed.json").write_text(output.replace(str(person.home), HOME) + "\n", "utf-8")
    person.git("bundle", "create", "-q", folder / "code.bundle", "main")


def main(scripts, folder):
    with scratch_folder() as scratch:
        ana = Person(Path(scratch, "ana"), scripts=scripts).register(**SETTINGS)
        cent, rule = write_payments(ana)
        ana.register(**SETTINGS | {"username": "Bo"})
        write_as_teammate(ana, cent, rule)
        ana.register(**SETTINGS)
        write_other_kbs(ana)
        keep(ana, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
