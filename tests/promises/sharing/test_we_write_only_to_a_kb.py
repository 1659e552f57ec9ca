import pytest
from support.person import Person
from support.team import on_remote, sync_all, team


def published(person, name="code.git"):
    """The person's code, on a remote."""
    remote = person.home / name
    person.git("clone", "-q", "--bare", "--branch", "main", person.project, remote)
    return remote


@pytest.mark.parametrize("command", ["share", "join"])
@pytest.mark.parametrize("whose", ["its origin", "a mirror", "the checkout", "another project's"])
def test_no_flag_puts_a_commit_on_code(ana, tmp_path, command, whose):
    owner = ana
    if whose == "another project's":
        owner = Person(tmp_path / "other")
        owner.write("docs/memories-of-2020.md", "- Not a journal\n")
        owner.git("add", "-A")
        owner.git("commit", "--amend", "-qm", "Another project")
    remote = ana.project / ".git" if whose == "the checkout" else published(owner)
    if whose == "its origin":
        ana.git("remote", "add", "origin", remote)
    before = on_remote(ana, remote, "for-each-ref")
    ana.save("[bug] One")
    refusal = ana.refusal(command, remote, "--force", "--yes")
    assert "repository of code" in refusal
    assert "--force" not in refusal
    assert "not shared" in ana.refusal("sync")
    assert on_remote(ana, remote, "for-each-ref") == before
    assert not (ana.kb / "src").exists()


def test_the_codes_remote_is_refused_while_it_is_still_empty(ana):
    ana.git("init", "-q", "--bare", remote := ana.home / "code.git")
    ana.git("remote", "add", "origin", remote)
    assert "repository of code" in ana.refusal("share", remote, "--force", "--yes")


def test_a_project_of_documents_alone_is_code_too(ana):
    ana.git("rm", "-qr", "src")
    ana.write("README.md", "# Handbook\n")
    ana.git("add", "-A")
    ana.git("commit", "--amend", "-qm", "Handbook")
    ana.git("branch", "-f", "main")
    assert "repository of code" in ana.refusal("share", published(ana), "--force", "--yes")


@pytest.mark.parametrize("has_merged_it", [False, True])
def test_sync_stops_where_the_kbs_remote_has_been_pointed_at_code(ana, has_merged_it):
    ana.save("[bug] One")
    remote = published(ana)
    ana.git("remote", "add", "origin", remote, cwd=ana.kb)
    if has_merged_it:  # as `share --force` of release 1.0 left it
        ana.commit(cwd=ana.kb)
        ana.git("pull", "-q", "--no-rebase", "--allow-unrelated-histories", "origin", "main", cwd=ana.kb)
        ana.git("push", "-qu", "origin", "main", cwd=ana.kb)
        ana.save("[bug] Two")
    before = on_remote(ana, remote, "for-each-ref")
    assert "repository of code" in ana.refusal("sync")
    if has_merged_it:
        assert "holds the project's code" in ana.refusal("share", ana.home / "new.git", "--yes")
    assert on_remote(ana, remote, "for-each-ref") == before


def test_a_repository_that_a_forge_started_takes_force_and_keeps_its_files(ana):
    start = ana.write(ana.home / "start/README.md", "# Notes\r\n").parent
    ana.write(start / "LICENSE", "")
    ana.git("init", "-qb", "main", cwd=start)
    ana.commit(cwd=start)
    ana.git("clone", "-q", "--bare", start, remote := ana.home / "kb.git")
    ana.save("[bug] One")
    assert "--force" in ana.refusal("share", remote, "--yes")
    ana.recall("share", remote, "--yes", "--force")
    assert set(ana.git("ls-tree", "HEAD", cwd=start).split("\n")) < set(
        on_remote(ana, remote, "ls-tree", "HEAD").split("\n")
    )


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_files_that_are_not_ours_keep_their_bytes_and_modes(tmp_path, autocrlf):
    remote, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.git("clone", "-q", remote, by_hand := tmp_path / "by-hand")
    ana.write(by_hand / "tools/lint.sh", "#!/bin/sh\n").chmod(0o755)
    for name, content in {"tools/.gitkeep": "", "run.bat": "a\r\nb\n", "a.tmp": "x", "logo.png": b"\x89\0\r\n"}.items():
        ana.write(by_hand / name, content)
    (by_hand / "latest").symlink_to("pay")
    ana.git("add", "-Af", cwd=by_hand)
    ana.git("update-index", "--add", "--cacheinfo", f"160000,{ana.git('rev-parse', 'HEAD')},code", cwd=by_hand)
    ana.git("commit", "-qm", "Tools", cwd=by_hand)
    ana.git("push", "-q", cwd=by_hand)

    def foreign():
        listed = on_remote(ana, remote, "ls-tree", "-r", "HEAD").split("\n")
        return [line for line in listed if "\tpay/" not in line and "\tkb.json" not in line]

    before = foreign()
    late = Person(tmp_path / "cy", "Cy", clone_of=ana.project).register().switch("feat/pay")
    for person in (ana, bo, late):
        person.git("config", "--global", "core.autocrlf", autocrlf)
    late.recall("join", remote)
    for person in (ana, bo, late, ana):
        person.save(f"[bug] Number {len(person.titles())} of {person.home.name}")
        person.recall("sync")
        assert person.git("status", "--porcelain", cwd=person.kb) == ""
    assert foreign() == before
    assert not (bo.kb / "latest").is_symlink()


def test_a_damaged_clone_never_falls_back_on_a_repository_around_the_store(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    sync_all(ana, bo)
    ana.git("init", "-q", cwd=ana.store)
    (ana.kb / ".git/HEAD").unlink()
    ana.save("[bug] One")
    ana.refusal("sync")
    assert ana.git("ls-files", cwd=ana.store) == ""


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_conversations_start_fetches_nothing_into_a_partial_clone(ana, tmp_path, omitted):
    ana.write("src/pay.py", "ON_THE_BRANCH = 1\n")
    ana.commit()
    ana.switch("main").write("src/pay.py", "ON_THE_TRUNK = 1\n")
    ana.commit()
    ana.git("config", "uploadpack.allowFilter", "true")
    bo = Person(tmp_path / "bo", "Bo")
    bo.project = bo.home / "work/shop"
    bo.git("clone", "-q", f"--filter={omitted}", ana.project.as_uri(), bo.project, cwd=bo.home)
    bo.register().recall("init", "Pay", "--branch", "feat/pay")
    before = sorted((bo.project / ".git/objects").rglob("*"))
    assert "merged" not in bo.hook("SessionStart", source="startup").notice
    assert "Merged" not in bo.recall("audit", code=None)
    assert sorted((bo.project / ".git/objects").rglob("*")) == before
