"""A store that a release wrote gives today what it gave then. `tests/support/released_store.py` made the fixture."""

import json
import shutil
from pathlib import Path

import pytest
from support.person import Person
from support.released_store import HOME, STORED_GITIGNORE

FIXTURE = Path(__file__).parents[1] / "stores/format-1"
PRINTED = (FIXTURE / "printed.json").read_text("utf-8")
# How hits are scored and how a load is worded may improve.
FREE_TO_CHANGE = ("score", "text")


@pytest.fixture
def ana(tmp_path):
    person = Person(tmp_path / "ana", clone_of=FIXTURE / "code.bundle").switch("feat/SHOP-412-refunds")
    person.git("remote", "remove", "origin")
    shutil.copytree(FIXTURE / "store", person.store)
    for path in list(person.store.rglob(STORED_GITIGNORE)):
        path.rename(path.with_name(".gitignore"))
    person.git("init", "-qb", "main", cwd=person.kb)
    return person


def with_fields_of(then, now):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: with_fields_of(then[name], now[name]) for name in then if name not in FREE_TO_CHANGE}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [with_fields_of(old, new) for old, new in zip(then, now, strict=True)]
    return now


def test_every_command_gives_the_fields_that_the_release_gave(ana):
    printed = json.loads(PRINTED.replace(HOME, ana.home.as_posix()))
    assert len(printed["log --retired"]) > 20
    for command, then in printed.items():
        done = ana.run("recall", *command.split(), "--json")
        now = json.loads(done.stdout)
        if command.startswith("search "):  # the same hits, and the same one first; the order of the rest follows scores
            for hits in (then, now):
                hits[1:] = sorted(hits[1:], key=lambda hit: hit["title"])
        if command == "list":  # it now counts README items too
            now = [kb | {"notes": kb["notes"] - kb["readme_items"]} for kb in now]
        assert with_fields_of(then, now) == with_fields_of(then, then), command
        assert done.stderr == "", command


def test_its_notes_reach_a_model(ana):
    (refunds,) = json.loads(PRINTED)["load refunds"]
    loaded = ana.recall("load")
    assert all(note["title"] in loaded for note in refunds["notes"])
    opening = ana.opening()
    assert all(text in opening for text in ("Second day", "30 days", "diffs small", "Answer me briefly"))
    assert "14 days" not in opening
    assert ana.tool("Bash", command="terraform destroy").decision == "deny"
    assert "tax service times out" in ana.prompt("call the tax service").context


def test_a_save_leaves_every_stored_note_as_it_was(ana):
    before = ana.json("log", "--retired")
    saved = ana.save("[bug] New today")
    assert [note for note in ana.json("log", "--retired") if note["id"] != saved] == before
