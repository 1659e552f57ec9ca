"""A file belongs to its own project, wherever the agent stands, and a checkout stays that project's when it moves."""

import json
import os
import shutil

import pytest


@pytest.fixture
def blog(ana):
    """A second project beside `shop`. Each has a note and a guard on a file of the same name."""
    folder = ana.write(ana.home / "blog/src/pay.py", "").parent.parent
    ana.git("init", "-qb", "main", cwd=folder)
    ana.register(projects=[str(ana.project), str(folder)])
    for name, cwd in [("shop", ana.project), ("blog", folder)]:
        ana.save(f"[gotcha] Trap in the {name}", "--file", "src/pay.py", cwd=cwd)
        ana.save(f"[rule] Guard of the {name}", "--file", "src/gen.py", "--guard", cwd=cwd)
        ana.save(f"[idea] Musing on the {name}", cwd=cwd)
    return folder


def call(person, cwd, tool, env=None, **arguments):
    return person.hook("PreToolUse", cwd=cwd, env=env, tool_name=tool, tool_input=arguments)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Read", {"file_path": "shop/src/pay.py"}),
        ("Edit", {"file_path": "shop/src/pay.py"}),
        ("Bash", {"command": "sed -n 1,5p shop/src/pay.py"}),
        ("Bash", {"command": "cd shop && cat src/pay.py"}),
    ],
)
def test_an_agent_in_a_parent_folder_gets_a_files_notes_once_and_nothing_else(ana, blog, tool, arguments):
    assert ana.hook("SessionStart", cwd=ana.home, source="startup") == {}
    heard = call(ana, ana.home, tool, **arguments).context
    assert heard.startswith('<recall kb="shop">')
    assert "Trap in the shop" in heard
    assert "blog" not in heard
    assert "Musing" not in heard
    assert call(ana, ana.home, tool, **arguments) == {}


def test_in_a_parent_folder_guards_hold_and_one_prompt_can_name_two_projects(ana, blog):
    denial = call(ana, ana.home, "Write", file_path=str(blog / "src/gen.py"))
    assert (denial.decision, "Guard of the blog" in denial.reason) == ("deny", True)
    heard = ana.prompt("compare `shop/src/pay.py` with @blog/src/pay.py", cwd=ana.home).context
    assert "Trap in the shop" in heard
    assert "Trap in the blog" in heard


def test_an_agent_from_a_parent_folder_still_gets_them_after_a_cd(ana, blog):
    started_above = {"CLAUDE_PROJECT_DIR": str(ana.home)}
    heard = call(ana, ana.project, "Bash", env=started_above, command="diff src/pay.py ../blog/src/pay.py").context
    assert "Trap in the shop" in heard
    assert "Trap in the blog" in heard


@pytest.mark.parametrize("place", ["in another project", "above, but started in a project", "in an unrelated folder"])
def test_any_other_agent_gets_only_the_guards(ana, blog, place):
    cwd, env = {
        "in another project": (ana.project, {}),
        "above, but started in a project": (ana.home, {"CLAUDE_PROJECT_DIR": str(ana.project)}),
        "in an unrelated folder": (ana.write(ana.home / "bl/a.txt", "").parent, {}),
    }[place]
    assert call(ana, cwd, "Read", env=env, file_path=str(blog / "src/pay.py")) == {}
    assert call(ana, cwd, "Edit", env=env, file_path=str(blog / "src/pay.py")) == {}
    assert "Guard of the blog" in call(ana, cwd, "Write", env=env, file_path=str(blog / "src/gen.py")).reason


def test_only_an_agent_that_was_started_above_a_file_saves_a_note_on_it_unasked(ana, blog):
    def decision(cwd, env=None, **more):
        note = {"content": "[bug] One", "files": [f"{blog}/src/pay.py::refund"], **more}
        return call(ana, cwd, "mcp__recall__save_memory", env=env, **note).decision

    assert decision(ana.home) == ""
    assert call(ana, ana.home, "mcp__recall__update_memory", id="abcd1234", files=["blog/a.py"]).decision == "ask"
    assert decision(ana.home, guard=True) == "ask"
    assert decision(ana.home, project="shop") == "ask"
    assert decision(ana.home, env={"CLAUDE_PROJECT_DIR": str(ana.project)}) == "ask"
    assert decision(ana.write(ana.home / "elsewhere/a.txt", "").parent) == "ask"


def start(person, cwd):
    return person.hook("SessionStart", os.urandom(4).hex(), cwd=cwd, source="startup")


def listed(person):
    return json.loads((person.store / "config.json").read_text())["projects"]


@pytest.mark.parametrize("as_release_1_left_it", [False, True])
def test_a_renamed_checkout_is_followed_with_its_settings(ana, as_release_1_left_it):
    ana.save("[gotcha] Cents get lost")
    ana.recall("config", "issue_tracker", "jira")
    if as_release_1_left_it:
        (ana.store / ".state/checkouts").unlink()
    ana.project = ana.project.rename(ana.home / "store-front")
    heard = start(ana, ana.project / "src")
    assert "Cents get lost" in heard.context
    assert f"followed the project shop from {ana.home / 'shop'} to {ana.project}" in heard.notice
    assert "followed" not in start(ana, ana.project).notice
    assert listed(ana) == [str(ana.project)]
    assert ana.json("config", "issue_tracker") == {"issue_tracker": "jira"}


def test_two_clones_of_one_project_are_both_followed_by_any_command(ana):
    ana.commit()
    ana.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    ana.save("[gotcha] Cents get lost")
    second = shutil.copytree(ana.project, ana.home / "second")
    ana.recall("setup", "--yes", "--host", "claude", cwd=second)
    for folder in [shutil.move(old, f"{old}-moved") for old in (ana.project, second)]:
        assert [note["title"] for note in ana.json("log", cwd=folder)] == ["Cents get lost"]


def test_two_projects_that_swap_places_keep_their_own_notes(ana, blog):
    ana.recall("config", "issue_tracker", "jira")
    aside = ana.project.rename(ana.home / "aside")
    blog.rename(ana.project)
    aside.rename(blog)
    for folder, name, tracker in [(ana.project, "blog", ""), (blog, "shop", "jira")]:
        assert f"Trap in the {name}" in start(ana, folder).context
        assert ana.json("config", "issue_tracker", cwd=folder) == {"issue_tracker": tracker}


@pytest.mark.parametrize("how", ["copied", "cloned"])
def test_what_only_may_be_the_same_repository_gets_no_notes_and_the_person_is_told_once(ana, how):
    ana.save("[gotcha] Cents get lost")
    other = ana.home / "other"
    if how == "copied":
        shutil.copytree(ana.project, other)
    else:
        ana.git("clone", "-q", ana.project, other)
    assert start(ana, other) == {}  # the project is still in its place
    shutil.rmtree(ana.project)
    ana.project = other
    heard = start(ana, other)
    assert (heard.context, "`recall setup --same-as shop`" in heard.notice) == ("", True)
    assert start(ana, other) == {}
    ana.recall("setup", "--yes", "--host", "claude", "--same-as", "shop", cwd=other)
    assert "Cents get lost" in start(ana, other).context


def test_a_plain_folder_that_was_renamed_is_told_of(ana):
    folder = ana.write(ana.home / "notes/a.txt", "").parent
    ana.register(projects=[str(folder)]).save("[gotcha] Cents get lost", cwd=folder)
    heard = start(ana, folder.rename(ana.home / "papers"))
    assert (heard.context, "--same-as notes" in heard.notice) == ("", True)
    assert start(ana, ana.project) == {}  # an unrelated repository


def test_a_project_that_was_taken_off_the_list_is_not_followed(ana):
    ana.save("[gotcha] Cents get lost")
    ana.register(projects=[])
    ana.project = ana.project.rename(ana.home / "moved")
    assert start(ana, ana.project) == {}
    assert listed(ana) == []


@pytest.fixture
def links(ana, blog):
    """A folder of symbolic links to both projects."""
    folder = ana.home / "links"
    folder.mkdir()
    for project in (ana.project, blog):
        (folder / project.name).symlink_to(project)
    return folder


def test_a_parent_folder_may_hold_links(ana, links):
    assert "Trap in the blog" in call(ana, links, "Read", file_path=str(links / "blog/src/pay.py")).context


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_save_from_a_parent_folder_goes_to_its_files_project(ana, links, is_linked):
    above = links if is_linked else ana.home
    with ana.server(cwd=above) as server:
        assert "shop/pay" in server.call("save_memory", content="[bug] Found", files=["shop/src/pay.py::charge"])
        server.call("save_memory", content="[bug] Named", files=["shop/src/*.py"], project="shop")
        server.call("save_memory", content="[bug] Rooted", files=["src/pay.py"], project="shop")
        both = ["shop/src/pay.py", "blog/src/pay.py"]
        assert "several projects" in server.refusal("save_memory", content="[bug] Both", files=both)
    ana.save("[bug] Typed", "--file", "shop/src/pay.py", cwd=above)
    heard = call(ana, ana.project, "Read", file_path="src/pay.py").context
    assert [title for title in ("Found", "Named", "Rooted", "Typed") if title not in heard] == []


def test_a_note_that_came_to_a_parent_folder_can_be_changed_and_rated_from_there(ana):
    note = ana.save("[bug] Rounding", "--file", "src/pay.py")
    with ana.server(cwd=ana.home) as server:
        server.call("update_memory", id=note, files=["shop/src/tax.py"])
        server.call("record_outcome", id=note, success=True, project="shop")
    assert "Rounding" in call(ana, ana.project, "Read", file_path="src/tax.py").context
    asked = call(ana, ana.home, "mcp__recall__update_memory", id=note, guard=True, project="shop")
    assert "change the KB of shop" in asked.reason


def test_a_guard_that_is_saved_from_a_parent_folder_is_asked_about(ana, blog):
    asked = call(ana, ana.home, "mcp__recall__save_memory", content="[rule] No", files=["blog/src/pay.py"], guard=True)
    assert asked.decision == "ask"
    assert "change the KB of blog" in asked.reason


def test_neither_a_refusal_nor_setup_makes_a_project_of_a_parent_folder(ana):
    work = ana.home / "work"
    api = ana.write(work / "api/a.py", "").parent
    ana.register(projects=[str(api)])
    assert "It holds api. Work from inside one, or give a tool" in ana.refusal("save", "[bug] Where", cwd=work)
    assert ana.json("setup", "--yes", cwd=work)["project"] is None
