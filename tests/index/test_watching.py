"""A server that watches a large store answers as one that compares every file."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest
from support.hook_routes import WarmServer, relayed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")


def readme(summary):
    return f"---\nsummary: {summary}\n---\n"


def wait_until_watching(server):
    server.call("list_features")
    deadline = time.monotonic() + 10
    while not any("inotify wd" in info for info in descriptors_of(server)):
        if time.monotonic() > deadline:
            pytest.skip("this file system is not watched")
        time.sleep(0.02)
    server.call("list_features")


def descriptors_of(server):
    for path in Path(f"/proc/{server.process.pid}/fdinfo").iterdir():
        try:
            yield path.read_text()
        except OSError:
            continue


@pytest.fixture
def large_store(ana):
    ana.save("[bug] One")
    for number in range(60):
        ana.write(ana.kb / f"f{number}/README.md", readme(f"Summary {number}."))


@pytest.fixture
def server(ana, large_store):
    with ana.server() as started:
        wait_until_watching(started)
        yield started


def test_every_kind_of_edit_shows_in_the_next_answer(ana, server):
    def listed():
        return server.call("list_features")

    ana.write(ana.kb / "f1/README.md", readme("Written in place."))
    assert "shop/f1: Written in place." in listed()

    for summary in ("Renamed over.", "Renamed over again."):
        ana.write(ana.home / "draft", readme(summary)).replace(ana.kb / "f2/README.md")
        assert f"shop/f2: {summary}" in listed()

    os.link(ana.kb / "f2/README.md", ana.home / "link")
    listed()
    ana.write(ana.home / "link", readme("Through a hard link."))
    assert "shop/f2: Through a hard link." in listed()

    (ana.kb / "new").mkdir()
    listed()
    ana.write(ana.kb / "new/README.md", readme("In a new folder."))
    assert "shop/new: In a new folder." in listed()

    (ana.kb / "f3").rename(ana.kb / "moved")
    assert "shop/f3:" not in listed()
    ana.write(ana.kb / "moved/README.md", readme("After a move."))
    assert "shop/moved: After a move." in listed()

    shutil.rmtree(ana.kb / "f4")
    assert "shop/f4:" not in listed()
    (ana.kb / "f4").symlink_to(ana.kb / "f5")
    assert "shop/f4:" not in listed()

    ana.write(ana.store / "_global/README.md", readme("For every project."))
    assert "For every project." in listed()


def test_a_note_that_another_process_retired_takes_no_outcome(ana, server):
    old = ana.save("[bug] Refunds round down", "--feature", "f1")
    assert old in server.call("search_features", query="refunds")
    ana.save(f"[bug][supersedes:{old}] Refunds round to even", "--feature", "f2")
    assert "is retired" in server.refusal("record_outcome", id=old, success=True)


def test_an_opening_knows_of_a_readme_that_was_just_given_the_branch(ana, large_store):
    ana.switch("feat/refunds")
    with WarmServer(ana):
        for session in ("one", "two"):  # the worker starts to watch after the first
            relayed(ana, "SessionStart", source="startup", session_id=session)
        ana.write(ana.kb / "f7/README.md", "---\nbranches: [feat/refunds]\n---\n\n## Overview\n\nRounds down.\n")
        assert "Rounds down." in relayed(ana, "SessionStart", source="startup", session_id="three").context


def test_a_store_that_was_swapped_for_a_copy_is_read_afresh(ana, server):
    ana.kb.rename(ana.home / "aside")
    shutil.copytree(ana.home / "aside", ana.kb)
    ana.write(ana.kb / "f1/README.md", readme("In the copy."))
    assert "shop/f1: In the copy." in server.call("list_features")

    wait_until_watching(server)
    ana.delete_cache()
    assert "shop/f1: In the copy." in server.call("list_features")


def test_an_edit_is_seen_when_the_kernel_has_dropped_its_event(ana, server):
    most_events = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if most_events > 100_000:
        pytest.skip("the queue takes too long to fill")
    for _ in range(most_events // 2 + 1):  # the folder and the file each get an event
        os.utime(ana.kb / "f1/README.md")
    ana.write(ana.kb / "f2/README.md", readme("After the flood."))
    assert "shop/f2: After the flood." in server.call("list_features")
