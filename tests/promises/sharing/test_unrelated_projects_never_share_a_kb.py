import shutil

import pytest
from support.person import Person
from support.team import history_on


def new_repository(person, folder):
    person.write(folder / "main.go", f"// {folder} {len(list(person.home.rglob('main.go')))}\n")
    person.git("init", "-qb", "main", cwd=folder)
    person.commit(cwd=folder)
    return folder


def set_up(person, folder, *options):
    return person.json("setup", *options, cwd=folder)["project"]


def titles(person, folder):
    return [note["title"] for note in person.json("log", cwd=folder)]


def shared(person, folder):
    remote = person.home / "kb.git"
    person.git("init", "-q", "--bare", remote, cwd=person.home)
    person.recall("share", remote, "--yes", cwd=folder)
    return remote


@pytest.fixture
def dev(tmp_path):
    return Person(tmp_path / "dev")


@pytest.fixture
def starter(dev):
    return new_repository(dev, dev.home / "starter")


def clone(person, source, name, *options):
    person.git("clone", "-q", *options, source, person.home / name, cwd=person.home)
    return person.home / name


@pytest.mark.parametrize("fate", ["moved", "deleted"])
def test_another_repository_at_the_same_path_gets_nothing(dev, fate):
    first = set_up(dev, dev.project)
    dev.save("[gotcha] First client")
    remote = shared(dev, dev.project)
    dev.recall("config", "issue_tracker", "jira")
    elsewhere = shutil.move(dev.project, dev.home / "elsewhere")
    if fate == "deleted":
        shutil.rmtree(elsewhere)
    new_repository(dev, dev.project)

    told = dev.hook("SessionStart", source="startup")
    assert (told.context, "is not the repository" in told.notice) == ("", True)
    assert dev.hook("SessionStart", "two", source="startup") == {}
    for command in (["save", "[bug] Second client"], ["search", "client"], ["sync"], ["list"]):
        assert "is not the repository" in dev.refusal(*command)
    assert set_up(dev, dev.project) != first
    dev.save("[bug] Second client")
    assert dev.titles() == ["Second client"]
    assert dev.json("config", "issue_tracker") == {"issue_tracker": ""}
    assert "not shared" in dev.refusal("sync")
    assert "Second" not in history_on(dev, remote)
    if fate == "moved":
        assert set_up(dev, elsewhere) == first
        assert titles(dev, elsewhere) == ["First client"]
        assert dev.json("config", "issue_tracker", cwd=elsewhere) == {"issue_tracker": "jira"}


def test_one_path_holds_three_projects_in_turn(dev):
    for number in range(3):
        set_up(dev, dev.project)
        dev.save(f"[bug] Client {number}")
        assert dev.titles() == [f"Client {number}"]
        shutil.move(dev.project, dev.home / f"old-{number}")
        new_repository(dev, dev.project)


def test_a_running_server_notices_that_the_repository_was_replaced(ana, server):
    server.call("save_memory", content="[bug] First client")
    (ana.project / ".git").rename(ana.home / "old.git")
    new_repository(ana, ana.project)
    assert "is not the repository" in server.refusal("load_feature_context")


@pytest.mark.parametrize("order", ["one after the other", "both set up first", "first one deleted"])
def test_two_projects_begun_from_one_starter_stay_apart(dev, starter, order):
    one = clone(dev, starter, "one/app")
    set_up(dev, one)
    if order == "both set up first":
        set_up(dev, clone(dev, starter, "two/app"))
    dev.git("remote", "set-url", "origin", "git@example.com:one/app.git", cwd=one)
    dev.save("[gotcha] First client", cwd=one)
    if order == "first one deleted":
        shutil.rmtree(one)
    other = dev.home / "two/app" if order == "both set up first" else clone(dev, starter, "two/app")
    assert "First client" not in dev.opening(cwd=other)
    set_up(dev, other)
    assert titles(dev, other) == []
    if one.exists():
        assert titles(dev, one) == ["First client"]


def test_a_starters_new_address_counts_though_recall_has_not_run_since(dev, starter):
    one = clone(dev, starter, "one")
    first = set_up(dev, one)
    dev.git("remote", "set-url", "origin", "git@example.com:one/app.git", cwd=one)
    assert set_up(dev, clone(dev, starter, "two")) != first


def test_clones_of_one_remote_share_a_kb_and_so_does_a_new_clone_in_the_same_place(dev, starter):
    one = clone(dev, starter, "one")
    first = set_up(dev, one)
    dev.save("[gotcha] Ours", cwd=one)
    assert set_up(dev, clone(dev, starter, "two")) == first
    shutil.rmtree(one)
    assert titles(dev, clone(dev, starter, "one")) == titles(dev, dev.home / "two") == ["Ours"]


def test_a_checkout_keeps_its_kb_through_a_new_history_and_a_new_address(dev):
    set_up(dev, dev.project)
    dev.save("[gotcha] Ours")
    dev.git("commit", "--amend", "-qm", "Rewritten")
    dev.git("reflog", "expire", "--expire=now", "--all")
    dev.git("gc", "-q", "--prune=now")
    dev.git("remote", "add", "origin", "git@example.com:new/name.git")
    assert dev.titles() == ["Ours"]


def test_a_renamed_project_that_was_cloned_anew_is_named_and_taken_on_the_persons_word(dev, starter):
    first = set_up(dev, folder := clone(dev, starter, "app"))
    dev.save("[gotcha] Ours", cwd=folder)
    shutil.rmtree(folder)
    clone(dev, shutil.move(starter, dev.home / "renamed"), "app")
    assert f"recall setup --same-as {first}" in dev.recall("setup", cwd=folder)
    assert titles(dev, folder) == []
    assert set_up(dev, folder, "--same-as", first) == first
    assert titles(dev, folder) == ["Ours"]


def test_a_plain_folder_keeps_its_kb_through_git_init_and_leaves_none_to_a_namesake(dev):
    folder = dev.write(dev.home / "a/notes/x.txt", "").parent
    first = set_up(dev, folder)
    dev.save("[gotcha] Ours", cwd=folder)
    moved = folder.parent.rename(dev.home / "c") / "notes"
    assert set_up(dev, dev.write(dev.home / "b/notes/x.txt", "").parent) != first
    assert set_up(dev, moved) == first
    assert titles(dev, new_repository(dev, moved)) == ["Ours"]


@pytest.mark.parametrize("command", ["share", "join"])
@pytest.mark.parametrize("shallow_one", ["the stranger", "the owner"])
def test_a_shallow_clone_of_another_project_is_refused(dev, starter, tmp_path, command, shallow_one):
    dev.commit()
    dev.commit(cwd=starter)
    depths = {who: ["--depth=1"] if who == shallow_one else [] for who in ("the owner", "the stranger")}
    ours = clone(dev, dev.project.as_uri(), "ours", *depths["the owner"])
    set_up(dev, ours)
    remote = shared(dev, ours)
    theirs = clone(dev, starter.as_uri(), "theirs", *depths["the stranger"])
    set_up(dev, theirs)
    dev.save("[bug] Second client", cwd=theirs)
    assert "no history in common" in dev.refusal(command, remote, "--yes", cwd=theirs)
    assert "Second" not in history_on(dev, remote)


def test_a_shallow_clone_of_the_same_project_joins_from_any_address(ana, tmp_path):
    ana.commit()
    ana.save("[bug] Ours")
    remote = shared(ana, ana.project)
    runner = Person(tmp_path / "runner", "CI")
    folder = clone(runner, ana.project.as_uri(), "job", "--depth=1")
    set_up(runner, folder)
    runner.recall("join", remote, cwd=folder)
    assert titles(runner, folder) == ["Ours"]
    assert runner.git("rev-list", "--count", "HEAD", cwd=folder) == "1"


def test_a_pages_branch_is_the_same_project(ana, tmp_path):
    ana.git("switch", "-q", "--orphan", "gh-pages")
    ana.commit("Pages")
    ana.save("[bug] From the pages")
    remote = shared(ana, ana.project)
    assert set_up(ana, ana.project) == "shop"
    for name, branch in (("bo", "main"), ("cy", "gh-pages")):
        teammate = Person(tmp_path / name, name, clone_of=ana.project)
        teammate.git("switch", "-q", branch)
        set_up(teammate, teammate.project)
        teammate.recall("join", remote)
        assert teammate.titles() == ["From the pages"]


def test_a_clone_that_inherited_a_kb_by_its_address_does_not_take_it_to_another(dev, starter):
    first = set_up(dev, one := clone(dev, starter, "app"))
    dev.save("[gotcha] First client", cwd=one)
    dev.git("remote", "set-url", "origin", "git@example.com:one/app.git", cwd=one)
    moved = shutil.move(one, dev.home / "first-client")
    set_up(dev, other := clone(dev, starter, "app"))  # as yet, it cannot be told from a new clone of the first
    dev.git("remote", "set-url", "origin", "git@example.com:two/app.git", cwd=other)
    assert "is not the repository" in dev.refusal("save", "[bug] Second client", cwd=other)
    assert set_up(dev, moved) == first
    assert set_up(dev, other) != first


def test_a_kb_takes_a_fork_of_its_code_and_not_another_project_from_the_same_starter(dev, starter, tmp_path):
    ours = clone(dev, starter, "ours")
    dev.commit("Our own work", cwd=ours)
    dev.git("remote", "set-url", "origin", "git@example.com:one/app.git", cwd=ours)
    set_up(dev, ours)
    remote = shared(dev, ours)
    sibling, forker = (Person(tmp_path / name, clone_of=source) for name, source in (("a", starter), ("b", ours)))
    assert "began as this did" in sibling.register().refusal("share", remote, "--yes")
    assert "Joined" in forker.register().recall("join", remote)
