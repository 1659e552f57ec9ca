"""From a fresh clone to a member of the team: being told, joining, the first send, and notes that come by a fetch."""

import json
import os
import shutil

import pytest
from support.forge import Forge
from support.person import Person
from support.team import history_on, with_code_remote

from kb_recall.store import files

NOTE = "Split refunds lose a cent"
PREVIEW = "Whoever can read the code can read these notes"


@pytest.fixture
def remote(ana, tmp_path):
    """The code's, on which Ana has shared one note."""
    remote = with_code_remote(ana, tmp_path / "code.git")
    ana.git("push", "-q", "origin", "feat/pay")
    ana.save(f"[gotcha] {NOTE}")
    ana.recall("share", "--yes")
    return remote


def clone(remote, *options, name="Bo"):
    person = Person(remote.parent / name, name)
    shutil.rmtree(person.project)
    person.git("clone", "-q", "-b", "feat/pay", *options, remote.as_uri(), "shop", cwd=person.home)
    return person


@pytest.fixture
def bo(remote):
    return clone(remote)


def notice(person):
    return person.hook("SessionStart", os.urandom(4).hex()).notice


def cut_off(person):
    """Any use of the remote now fails."""
    person.git("config", "--global", "protocol.allow", "never")


# Joining


def test_setup_shows_the_team_kb_and_joins_it_without_the_network(ana, remote):
    ana.save("[rule] Never force-push", "--guard", "--command", "git push --force")
    ana.save("[rule] Amounts are in cents", "--always")
    ana.recall("forget", ana.save("[rule] Ask before a deploy", "--guard", "--command", "make deploy"))
    ana.recall("sync")
    bo = clone(remote)
    cut_off(bo)
    settings = (bo.project / ".git/config").read_text()
    said = bo.recall("setup", "--yes")
    assert remote.as_uri() in said and "Authors: Ana" in said and "3 notes, 1 guard, 1 always-on note" in said
    assert NOTE in bo.opening()
    assert bo.json("config")["auto_sync"] is False
    assert (bo.project / ".git/config").read_text() == settings


def test_without_a_yes_setup_ends_well_and_nothing_of_the_teams_is_delivered(bo):
    report = bo.json("setup")
    assert report["team"]["notes"] == 1 and not report["team"]["joined"]
    assert any("recall join" in step for step in report["steps"])
    bo.git("fetch", "-q")
    assert NOTE not in bo.opening() and bo.titles() == []
    assert "recall setup" not in notice(bo)


@pytest.mark.parametrize(("typed", "titles"), [("y", [NOTE]), ("n", [])])
def test_in_a_terminal_setup_asks(bo, typed, titles):
    def answer(screen):
        if "[y/N]" in screen:
            return typed if "Join it?" in screen else "n"
        return None

    assert "Join it?" in bo.in_terminal("setup", answer=answer)
    assert bo.titles() == titles


def test_setup_never_replaces_a_remote(bo, tmp_path):
    own = tmp_path / "kb.git"
    bo.git("init", "-q", "--bare", own)
    bo.register().recall("share", own, "--yes")
    assert bo.json("setup", "--yes")["team"] is None
    assert bo.git("remote", "get-url", "origin", cwd=bo.kb) == str(own)


@pytest.mark.parametrize("option", ["--single-branch", "--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_the_kb_asks_its_remote(remote, option):
    bo = clone(remote, option)
    refs = bo.git("for-each-ref")
    assert bo.json("setup", "--yes")["team"]["joined"]
    assert NOTE in bo.opening()
    assert bo.git("for-each-ref") == refs


def test_a_remote_that_hangs_or_wants_a_password_does_not_hold_setup_up(remote):
    bo = clone(remote, "--depth=1")
    bo.git("remote", "set-url", "origin", "ssh://forge.invalid/shop.git")
    ssh = bo.write_script(bo.home / "ssh", "echo Password: > /dev/tty\nwhile sleep 1; do echo Waiting >&2; done")
    bo.git("config", "core.sshCommand", ssh)
    screen = bo.in_terminal("setup", "--yes")
    assert "Claude Code" in screen and "Password" not in screen


def test_asking_the_remote_opens_no_editors_dialog(remote, tmp_path):
    bo = clone(remote, "--depth=1")
    dialog = bo.write_script(bo.home / "dialog", "touch ~/opened")
    with Forge(tmp_path) as forge:
        bo.git("remote", "set-url", "origin", f"http://{forge.host}/code.git")
        assert bo.json("setup", "--yes", env={"GIT_ASKPASS": str(dialog)})["team"] is None
    assert not (bo.home / "opened").exists()


def test_with_a_fork_and_an_upstream_a_yes_does_not_choose(bo, remote, tmp_path):
    bo.git("clone", "-q", "--bare", remote, tmp_path / "fork.git")
    bo.git("remote", "add", "-f", "fork", tmp_path / "fork.git")
    said = bo.recall("setup", "--yes")
    assert "recall join origin" in said and "recall join fork" in said
    assert bo.titles() == []


def test_an_upstream_that_has_not_been_fetched_is_asked(remote, ana, tmp_path):
    ana.git("clone", "-q", "--bare", remote, fork := tmp_path / "fork.git")
    bo = clone(fork)
    bo.git("remote", "add", "upstream", remote)
    for said in (bo.recall("setup", "--yes"), bo.refusal("join", "--yes")):
        assert "recall join origin" in said and "recall join upstream" in said
    bo.git("push", "-q", "origin", ":recall-kb")
    assert bo.json("setup", "--yes")["team"]["remote"] == str(remote)


def test_a_remote_that_gives_no_answer_is_not_taken_for_one_with_no_kb(remote):
    bo = clone(remote, "--depth=1")
    remote.rename(remote.with_name("away.git"))
    said = bo.recall("setup", "--yes", "--auto-sync")
    assert "origin could not be asked" in said and "could not be reached" in said
    assert "No team KB was found" not in said


def test_an_authors_name_is_only_text(ana, remote):
    details = json.dumps({"by": "Eve\x1b[2J\nJoined. [red]\u202e"})
    journal = f"# Notes\n\n- **2026-09-01** [id:0a1b2c3d]: Tax is added last\n  <!-- recall {details} -->\n"
    ana.write(ana.kb / "pay/memories-eve.md", journal)
    ana.recall("sync")
    said = clone(remote).recall("setup")
    assert "Eve" in said and "\x1b" not in said and "\u202e" not in said and "\nJoined" not in said


def test_automatic_sync_with_no_team_says_so_and_publishes_nothing(ana, tmp_path):
    remote = with_code_remote(ana, tmp_path / "code.git")
    assert "No team KB was found" in ana.recall("setup", "--yes", "--auto-sync")
    assert "not shared" in ana.run("recall", "save", f"[gotcha] {NOTE}", env={"CI": "true"}).stderr
    assert NOTE not in history_on(ana, remote)


# Being told


def test_a_clone_that_is_not_set_up_tells_the_user_once_and_the_model_nothing(bo):
    for variables in ({"CI": "true"}, {}):  # a run that nobody sees does not use it up
        heard = bo.hook("SessionStart", cwd=bo.project / "src", env=variables)
        assert list(heard) == ["systemMessage"] and "recall setup" in heard.notice and NOTE not in heard.notice
    assert bo.hook("SessionStart", "two") == {} and bo.prompt("split refunds") == {}


def test_someone_who_set_up_before_the_team_shared_is_told_once(ana, tmp_path):
    remote = with_code_remote(ana, tmp_path / "code.git")
    ana.git("push", "-q", "origin", "feat/pay")
    bo = clone(remote)
    assert bo.hook("SessionStart") == {}
    bo.recall("setup")
    ana.recall("share", "--yes")
    bo.git("fetch", "-q")
    assert "recall setup" in notice(bo)
    assert "recall setup" not in notice(bo)


def test_code_on_a_branch_of_that_name_is_no_kb(ana, tmp_path):
    remote = with_code_remote(ana, tmp_path / "code.git")
    ana.git("push", "-q", "origin", "feat/pay", "main:recall-kb")
    bo = clone(remote)
    assert bo.hook("SessionStart") == {}
    assert bo.json("setup", "--yes")["team"] is None


# The first send


@pytest.mark.parametrize("command", ["setup", "join"])
def test_the_first_send_shows_the_preview_and_no_later_one_does(bo, remote, command):
    bo.register().recall(command, "--yes")
    assert PREVIEW not in bo.recall("sync")  # which sent nothing
    bo.save("[idea] Batch the refunds")
    assert "Send it?" in bo.in_terminal("sync", answer=lambda screen: "n" if "[y/N]" in screen else None)
    assert "Batch" not in history_on(bo, remote)
    said = bo.recall("sync")
    assert PREVIEW in said and "pay/memories-bo.md (1 note)" in said and "memories-ana" not in said
    bo.save("[idea] Cache the rates")
    assert PREVIEW not in bo.recall("sync")


def test_notes_from_before_joining_leave_only_with_a_yes(bo, remote):
    bo.register(auto_sync={str(bo.project): False}).save("[idea] Batch the refunds")
    bo.recall("setup", "--yes")
    assert PREVIEW in bo.run("recall", "sync", code=1).stdout
    bo.write(bo.store / "config.json", (bo.store / "config.json").read_text().replace('shop": false', 'shop": true'))
    assert "Run `recall sync` once" in bo.run("recall", "save", "[idea] Cache the rates", env={"CI": "true"}).stderr
    assert "Batch" not in history_on(bo, remote)
    bo.recall("sync", "--yes")
    assert "Batch" in history_on(bo, remote)


def test_turning_on_automatic_sync_is_no_yes_for_notes_from_before_joining(bo, remote):
    bo.register(auto_sync={str(bo.project): False}).save("[idea] Batch the refunds")
    bo.recall("setup", "--yes")
    assert "recall sync --yes" in bo.recall("config", "auto_sync", "true")
    bo.run("recall", "save", "[idea] Cache the rates", env={"CI": "true"})
    assert "Batch" not in history_on(bo, remote)


def test_auto_sync_as_a_flag_needs_no_preview_and_as_a_setting_shows_it(bo, remote):
    assert PREVIEW not in bo.recall("setup", "--yes", "--auto-sync")
    bo.save("[idea] Batch the refunds", env={"CI": "true"})
    assert "Batch" in history_on(bo, remote)

    cy = clone(remote, name="Cy")
    cy.recall("setup", "--yes")
    assert PREVIEW in cy.recall("config", "auto_sync", "true")


# Notes that come with the code


def heard_within_a_few_prompts(person):
    """A hook waits only a moment for the merge, which a busy machine may overrun."""
    heard = person.hook("SessionStart", "new").context
    for _ in range(10):
        if "Webhooks" not in heard:
            heard += person.prompt(session="new").context
    return heard


def searched_in_the_server(person):
    with person.server() as server:
        return server.call("search_features", query="webhooks")


@pytest.mark.parametrize("read", [heard_within_a_few_prompts, searched_in_the_server, lambda bo: bo.recall("log")])
def test_a_teammates_note_is_there_after_a_fetch_of_the_code(ana, bo, remote, read):
    bo.recall("setup", "--yes")
    bo.save("[idea] Batch the refunds")
    ana.save("[gotcha] Webhooks arrive twice")
    ana.recall("sync")
    assert "Webhooks" not in bo.recall("log")
    bo.git("fetch", "-q")
    cut_off(bo)
    assert "Webhooks arrive twice" in read(bo)
    assert "Batch" not in history_on(bo, remote)


@pytest.mark.parametrize("omitted", ["blob:limit=1m", "blob:none", "tree:0"])
def test_in_a_partial_clone_too(ana, remote, omitted):
    bo = clone(remote, f"--filter={omitted}")
    bo.recall("setup", "--yes")
    ana.save("[gotcha] Webhooks arrive twice")
    ana.recall("sync")
    bo.git("pull", "-q")
    assert "Webhooks arrive twice" in bo.titles()


def test_the_status_line_tells_of_notes_that_are_still_being_merged(ana, bo):
    bo.recall("setup", "--yes")
    ana.save("[gotcha] Webhooks arrive twice")
    ana.recall("sync")
    bo.git("fetch", "-q")
    with files.locked(str(next(bo.store.rglob("sync.lock")))):
        assert "notes are on their way" in notice(bo)
    assert "Webhooks arrive twice" in bo.titles()
    assert "on their way" not in notice(bo)


def test_events_start_no_git_once_a_fetch_has_been_dealt_with(bo):
    bo.recall("setup", "--yes")
    bo.git("fetch", "-q")
    bo.opening()
    bo.prompt()
    trace = bo.home / "trace"
    bo.prompt(env={"GIT_TRACE": str(trace)})
    assert not trace.exists()


# Notes that stay behind


@pytest.mark.parametrize("send", ["recall sync", "cd ~/.recall-mcp/shop; git add -A; git commit -m Notes; git push"])
def test_the_status_line_tells_of_notes_that_stayed_while_the_code_was_pushed(bo, send):
    bo.recall("setup", "--yes")
    bo.commit()
    bo.git("push", "-q")
    bo.save("[idea] Batch the refunds")
    bo.save("[preference] Short answers")
    assert "unsent" not in notice(bo)

    bo.commit()
    bo.git("push", "-q")
    heard = bo.hook("SessionStart", "after the push")
    assert "1 note of yours unsent" in heard.notice.splitlines()[0] and "unsent" not in heard.context
    bo.run("sh", "-ec", send)
    assert "unsent" not in notice(bo)
