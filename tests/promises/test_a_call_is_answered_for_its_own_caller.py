import time

import pytest
from support.agents import Claude, Codex, Copilot, Cursor, Gemini, VsCode, another_project

LOAD = "load_feature_context"
hosts_that_name_no_call = pytest.mark.parametrize("host", [Gemini, Copilot, Cursor], ids=lambda host: host.name)


@pytest.fixture(autouse=True)
def shop(ana):
    ana.save("[gotcha] About paying")


@pytest.fixture
def blog(ana):
    folder = another_project(ana)
    ana.save("[gotcha] About blogging", cwd=folder)
    return folder


def worktree(person, name):
    folder = person.home / name
    person.git("worktree", "add", "-q", "-b", f"feat/{name}", folder)
    person.save(f"[gotcha] About {name}", cwd=folder)
    return folder


@pytest.mark.parametrize(("host", "key"), [(Claude, "claudecode/toolUseId"), (Codex, "callId")])
def test_a_call_is_tied_to_its_folder_by_its_id(ana, blog, server, host, key):
    host(ana, worktree(ana, "search")).announce(LOAD, "subagent's")
    host(ana, blog).announce(LOAD, "moved")
    host(ana, blog, "two").announce(LOAD, "denied")
    assert "About search" in server.call(LOAD, _meta={key: "subagent's"})
    assert "About blogging" in server.call(LOAD, _meta={key: "moved"})
    assert "About paying" in server.call(LOAD, _meta={key: "unannounced"})
    assert "About paying" in server.call(LOAD)


def test_codex_is_tied_by_its_session_where_the_calls_id_differs(ana, blog, server):
    Codex(ana, worktree(ana, "search"), "one").announce(LOAD, "a")
    Codex(ana, blog, "two").announce(LOAD, "b")
    assert "About search" in server.call(LOAD, _meta={"sessionId": "one", "callId": "other"})
    assert "About paying" in server.call(LOAD, _meta={"sessionId": "three"})


@pytest.mark.parametrize("host", [Gemini, Copilot], ids=lambda host: host.name)
def test_an_agent_that_has_moved_to_another_project_is_not_answered_from_the_first(ana, blog, server, host):
    host(ana, session="one").announce(LOAD)
    host(ana, blog, "two").announce(LOAD)
    assert "About paying" in server.call(LOAD)
    assert "which project" in server.refusal(LOAD)
    before = ana.stored()
    for folder in (blog, ana.home):
        host(ana, folder).announce("save_memory", content=f"[bug] In {folder.name}")
        assert "which project" in server.refusal("save_memory", content=f"[bug] In {folder.name}")
    assert ana.stored() == before


def test_a_conversation_that_moves_gets_the_other_projects_opening(ana, blog):
    ana.switch("main")  # both KBs now have one name
    ana.opening("one")
    assert "About blogging" in ana.prompt(cwd=blog).context
    assert "the project shop again" in ana.prompt().context
    assert ana.prompt() == {}


@hosts_that_name_no_call
def test_a_denied_calls_leftover_redirects_no_later_or_other_call(ana, server, host):
    search = worktree(ana, "search")
    host(ana, search, "other").announce(LOAD, max_chars=1234)
    assert "About paying" in server.call(LOAD)
    host(ana, session="denied").announce(LOAD)
    time.sleep(1.1)
    host(ana, search).announce(LOAD)
    assert "About search" in server.call(LOAD)


@pytest.mark.parametrize("host", [Claude, Codex], ids=lambda host: host.name)
def test_without_a_tie_no_call_crosses_projects(ana, blog, server, host):
    host(ana, session="one").announce(LOAD, "a")
    host(ana, blog, "two").announce(LOAD, "b")
    host(ana, blog, "two").announce("save_memory", "c", content="[bug] Denied there")
    assert "About paying" in server.call(LOAD)
    assert "About paying" in server.call(LOAD)
    assert "shop/pay" in server.call("save_memory", content="[bug] Denied there")


@hosts_that_name_no_call
def test_without_a_tie_a_worktree_is_followed_while_that_is_unambiguous(ana, server, host):
    search, tax = worktree(ana, "search"), worktree(ana, "tax")
    host(ana, tax).announce(LOAD)  # denied
    host(ana, search).announce(LOAD)
    assert "About search" in server.call(LOAD)
    assert "About paying" in server.call(LOAD)

    host(ana, session="two").announce(LOAD)
    host(ana, search).announce(LOAD)
    assert "About paying" in server.call(LOAD)

    host(ana, search).announce(LOAD)
    host(ana, tax, "three").announce(LOAD)
    assert "call again" in server.refusal(LOAD)
    host(ana, tax, "three").announce(LOAD)
    assert "About tax" in server.call(LOAD)


def test_a_denied_call_is_forgotten_when_the_person_speaks(ana, server):
    agent = Gemini(ana, worktree(ana, "search"))
    agent.announce(LOAD)
    agent.prompt()
    assert "About paying" in server.call(LOAD)


def test_a_server_outside_any_project_follows_only_an_editor_that_starts_it_there(ana, blog):
    with ana.server(cwd=ana.home) as server:
        Gemini(ana, blog).announce(LOAD)
        assert "no registered project" in server.refusal(LOAD)
        Cursor(ana, session="two").announce(LOAD)
        assert "About paying" in server.call(LOAD)
        Cursor(ana, session="two").announce(LOAD)
        Cursor(ana, blog, "three").announce(LOAD)
        assert "call again" in server.refusal(LOAD)


@pytest.mark.parametrize("editor", [Cursor, VsCode], ids=lambda host: host.name)
def test_an_editor_with_two_projects_open_saves_in_neither_on_a_guess(ana, blog, server, editor):
    editor(ana, blog).announce("save_memory", content="[bug] Drafts leak")
    assert "which project" in server.refusal("save_memory", content="[bug] Drafts leak")
    editor(ana, blog).announce("save_memory", content="[bug] Drafts leak", project=str(blog))
    assert "blog/_project" in server.call("save_memory", content="[bug] Drafts leak", project=str(blog))

    editor(ana, blog).announce(LOAD)
    editor(ana, session="two").announce(LOAD)
    assert "About paying" in server.call(LOAD)
