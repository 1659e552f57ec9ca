"""Whose conversations are read, when, and what is kept of them."""

import hashlib
import json
import shutil
import stat

import pytest
from support import secret_samples
from support.transcripts import ClaudeTalk, cached_bytes, found, told

from kb_recall.store.secrets.masking import CueSet, masked
from kb_recall.store.secrets.scanning import findings

TOKEN = "ghp_" + "r8Kq2LmZ7vXw4NbT9cYd3HsJ6fPa1GeU5oWi"
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", "q8Zr2Lm4Nx7Vb1Kc9Td3Hs6Jf0Pa5GeUoWiYy2Xn4Qw8Rt"]


def repository(person, path):
    path.mkdir(parents=True, exist_ok=True)
    person.git("init", "-q", cwd=path)
    return path


def test_no_conversation_is_read_before_the_person_is_told_once(ana):
    talk = ClaudeTalk(ana).user("Narwhal")
    assert found(ana, "narwhal") == []
    with ana.server() as server:
        assert "Only commits" in server.call("search_history", query="narwhal")
    ana.hook("SessionStart", "unseen", source="startup", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    assert found(ana, "narwhal") == []
    assert "recall config history false" in ana.hook("SessionStart", "one", source="startup").notice
    assert "history" not in ana.hook("SessionStart", "two", source="startup").notice
    assert found(ana, "narwhal") == [talk.id]


def test_setup_tells_and_counts(ana):
    talk = ClaudeTalk(ana).user("Narwhal")
    ClaudeTalk(ana, ana.home).user("Elsewhere")
    said = ana.recall("setup", "--host", "claude")
    assert "1 past conversation and 1 commit" in said
    assert "recall config history false" in said
    assert found(ana, "narwhal") == [talk.id]


def test_turning_it_off_deletes_the_index(ana):
    ClaudeTalk(told(ana)).user("Narwhal")
    assert found(ana, "narwhal")
    folder = ana.store / ".cache/history"
    assert not any(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in [folder, *folder.rglob("*")])
    with ana.server() as server:
        server.call("search_history", query="narwhal")
        ana.recall("config", "history", "false")
        assert "search_history" not in server.call("search_features", query="narwhal")
    assert "turned off" in ana.refusal("history", "narwhal")
    assert "search_history" not in ana.opening()
    assert not folder.exists()
    assert b"narwhal" not in cached_bytes(ana)


def test_a_deleted_transcript_leaves_nothing_in_the_files_while_a_server_runs(ana):
    talk = ClaudeTalk(told(ana)).user("Narwhal tusks")
    ClaudeTalk(ana).user("Walrus tusks")
    with ana.server() as server:
        assert "Narwhal" in server.call("search_history", query="tusks")
        talk.path.unlink()
        assert "Narwhal" not in server.call("search_history", query="tusks")
        assert b"narwhal" not in cached_bytes(ana)


@pytest.mark.parametrize("repeated", ["at once", "after it was indexed", "in a fork"])
def test_a_secret_is_masked_where_the_conversation_repeats_it(ana, repeated):
    talk = ClaudeTalk(told(ana)).user("Set DB_PASSWORD=Zq8mooseVx41 for the narwhal")
    if repeated != "at once":
        assert found(ana, "narwhal")
    if repeated == "in a fork":
        talk = talk.fork(ana)
    talk.reply("The walrus now has `Zq8mooseVx41`.").call("Bash", command="./login.sh admin Zq8mooseVx41")
    talk.call("Bash", command='git commit -m "Use Zq8mooseVx41"')
    assert "The walrus now has `[secret]`" in ana.recall("history", "walrus").replace("**", "")
    assert b"zq8moosevx41" not in cached_bytes(ana).lower()


def test_a_failure_behind_a_pipe_is_kept_and_a_printed_log_is_not(ana):
    talk = ClaudeTalk(told(ana)).user("Run the tests")
    failure = "E   ModuleNotFoundError: No module named '{}'\n=== 1 failed in 0.1s ==="
    talk.call("Bash", failure.format("narwhal"), command="pytest 2>&1 | tail -20")
    talk.call("Bash", failure.format("walrus"), command="cat old.log | tail")
    talk.call("Bash", "beluga\n" + failure.format("pay"), command="recall search whale; pytest | tail")
    assert found(ana, "narwhal") == [talk.id]
    assert found(ana, "walrus") == found(ana, "beluga") == []


def test_secrets_are_masked_before_they_are_stored(ana):
    key = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES])
    talk = ClaudeTalk(told(ana)).user(f"Deploy with {TOKEN}").reply(f"Deploy with\n{key}\n-----END PRIVATE KEY-----")
    talk.reply(f"Cut off: {key}").call("Bash", command="DB_PASSWORD=swordfish9 make deploy")
    talk.call("Bash", "Exit code 1\nerror: postgres://app:Tr0ub4dor3x@db/shop", True, command="make")
    ana.commit(f"Deploy with {TOKEN}")
    assert "Deploy with [secret]" in ana.recall("history", "--show", talk.id)
    for secret in (TOKEN[4:], *KEY_LINES, "swordfish9", "Tr0ub4dor3x"):
        assert secret.lower().encode() not in cached_bytes(ana)


def test_a_purged_note_does_not_come_back_through_history(ana):
    note = told(ana).save("[decision] Acme buys Initech in the spring\nThe price is nine million.")
    talk = ClaudeTalk(ana).user("Remember: ACME buys Initech\nin the spring, so freeze billing.")
    assert found(ana, "initech")
    assert "own transcript may still hold the text" in ana.recall("forget", note, "--purge", "--yes")
    assert b"initech" not in cached_bytes(ana)
    talk.reply("So the price is nine million.")
    assert found(ana, "initech million") == []
    assert ana.json("history", "billing")[0]["text"] == "Remember: [purged], so freeze billing."


def test_only_this_projects_conversations_are_in_it(ana):
    ana.git("worktree", "add", "-q", "../tree", "-b", "feat/tree")
    ours = [ana.project, ana.project / "src", ana.project / "deleted/folder", ana.home / "tree"]
    neighbours = [ana.home / "shop-src", ana.project / "vendor/nested", ana.home / "shop2"]
    others = [*(repository(ana, path) for path in neighbours), ana.home, ana.home / "shop-gone"]
    expected = [ClaudeTalk(ana, folder).user("Ledger").id for folder in ours]
    for folder in others:
        ClaudeTalk(ana, folder).user(f'Ledger foreign "{ana.project}"')
    assert sorted(found(told(ana), "ledger")) == sorted(expected)
    assert b"foreign" not in cached_bytes(ana)
    assert b"shop2" not in cached_bytes(ana)


def test_a_conversation_that_moves_is_split_between_its_projects(ana):
    other = repository(ana, ana.home / "other")
    talk = ClaudeTalk(told(ana), other).user("foreign")
    assert found(ana, "foreign") == []
    for folder, said in ((ana.project, "arrived"), (ana.home, "outside"), (other, "foreign"), (ana.home, "foreign")):
        talk.cwd = str(folder)
        talk.user(said)
    assert [hit["text"] for hit in ana.json("history", "--show", talk.id)] == ["arrived", "outside"]


def test_a_removed_worktree_is_known_by_our_hook_by_its_commit_or_by_its_branch_and_files(ana):
    def talk_in(name):
        ana.git("worktree", "add", "-q", f"../{name}", "-b", f"feat/{name}-work")
        return ClaudeTalk(ana, ana.home / name, f"feat/{name}-work").user("Ledger")

    seen, committed, edited, alike = map(talk_in, ("one", "two", "three", "four"))
    ana.opening(cwd=seen.cwd)
    committed.call("Bash", ana.git("commit", "--allow-empty", "-m", "Work", cwd=committed.cwd), command="git commit")
    edited.call("Edit", file_path=f"{edited.cwd}/src/pay.py", old_string="1", new_string="2")
    alike.call("Edit", file_path=f"{alike.cwd}/app/Main.kt", old_string="1", new_string="2")
    for talk in (seen, committed, edited, alike):
        ana.git("worktree", "remove", talk.cwd)
    assert sorted(found(told(ana), "ledger")) == sorted([seen.id, committed.id, edited.id])


def test_a_folder_that_becomes_a_project_takes_its_conversations_along(ana):
    ClaudeTalk(told(ana), ana.project / "src").user("Narwhal")
    assert found(ana, "narwhal")
    ana.register(projects=[str(ana.project), str(ana.project / "src")])
    assert found(ana, "narwhal") == []


def test_a_hosts_chosen_folder_is_remembered_for_a_server_that_is_not_told_it(ana):
    talk = ClaudeTalk(told(ana), folder=ana.home / "work-claude").user("Narwhal")
    ana.opening(env={"CLAUDE_CONFIG_DIR": str(ana.home / "work-claude")})
    assert found(ana, "narwhal") == [talk.id]
    shutil.rmtree(ana.home / "work-claude")
    assert found(ana, "narwhal") == []


def test_an_older_gemini_names_its_project_by_a_hash_and_rewrites_one_document(ana):
    def write(folder, *said):
        digest = hashlib.sha256(str(folder).encode()).hexdigest()
        messages = [{"id": each, "type": "user", "content": each} for each in said]
        document = {"sessionId": folder.name, "projectHash": digest, "messages": messages}
        ana.write(ana.home / ".gemini/tmp" / digest / "chats/session-1.json", json.dumps(document, indent=2))

    write(ana.project, "Narwhal")
    write(ana.home / "other", "Narwhal too")
    assert found(told(ana), "narwhal") == ["shop"]
    write(ana.project, "Narwhal", "Walrus")
    assert found(ana, "walrus") == ["shop"]


def test_the_quick_search_for_cues_finds_every_secret_that_a_save_refuses():
    quick = CueSet().cues_in
    texts = secret_samples.secrets(1) + secret_samples.innocents(1)
    assert [list(findings(text, quick)) for text in texts] == [list(findings(text)) for text in texts]
    assert [text for text in texts for each in findings(text) if each.value in masked(text, quick).text] == []


def test_a_project_that_is_moved_keeps_its_conversations(ana):
    talk = ClaudeTalk(ana).user("Narwhal")
    ana.recall("setup", "--host", "claude")
    ana.project = ana.project.rename(ana.home / "moved")
    ana.recall("setup", "--host", "claude", "--same-as", "shop")
    assert found(ana, "narwhal") == [talk.id]


def test_without_a_place_for_the_index_it_is_kept_in_memory(ana):
    talk = ClaudeTalk(told(ana)).user("Narwhal")
    ana.write(ana.store / ".cache/history", "A file, so that no folder can be made here.")
    assert found(ana, "narwhal") == [talk.id]


def start_another_project_at(person, path):
    repository(person, path)
    person.write(path / "README.md", "Another project")
    person.git("add", ".", cwd=path)
    person.git("commit", "-qm", "Unrelated", cwd=path)
    person.recall("setup", "--host", "claude", cwd=path)


@pytest.mark.parametrize("was_set_up", [True, False])
def test_a_new_project_at_an_old_path_gets_none_of_the_old_conversations(ana, was_set_up):
    path = repository(ana, ana.home / "app")
    if was_set_up:
        ana.git("commit", "--allow-empty", "-qm", "The old one", cwd=path)
        ana.recall("setup", "--host", "claude", cwd=path)
    ClaudeTalk(ana, path).user("Heron foreign")
    ClaudeTalk(ana, path).user("Heron foreign").call("Read", file_path=f"{path}/README.md")
    shutil.rmtree(path)
    start_another_project_at(ana, path)
    new = ClaudeTalk(ana, path).user("Heron")
    assert found(ana, "heron", cwd=path) == [new.id]
    assert b"foreign" not in cached_bytes(ana)


def test_a_moved_project_keeps_its_conversations_when_another_takes_its_path(ana):
    ana.recall("setup", "--host", "claude")
    old_path = ana.project
    old = ClaudeTalk(ana).user("Heron pricing")
    ana.project = old_path.rename(ana.home / "moved")
    ana.recall("setup", "--host", "claude", "--same-as", "shop")
    start_another_project_at(ana, old_path)
    new = ClaudeTalk(ana, old_path).user("Heron")
    old.user("Resumed in the new project")
    assert found(ana, "heron", cwd=old_path) == [new.id]
    assert found(ana, "heron resumed") == [old.id]
    assert found(ana, "resumed") == []


def test_an_older_project_that_is_moved_to_a_used_path_gets_nothing_from_it(ana):
    start_another_project_at(ana, ana.home / "other")
    ana.recall("setup", "--host", "claude")
    ClaudeTalk(ana).user("Heron")
    shutil.rmtree(ana.project)
    (ana.home / "other").rename(ana.project)
    ana.recall("setup", "--host", "claude", "--same-as", "other")
    assert found(ana, "heron") == []


@pytest.mark.parametrize("was_set_up", [True, False])
def test_a_fresh_clone_at_the_same_path_keeps_its_conversations(ana, was_set_up):
    if was_set_up:
        ana.recall("setup", "--host", "claude")
    only_talk = ClaudeTalk(ana).user("Heron")
    on_our_file = ClaudeTalk(ana).user("Heron").call("Read", file_path=f"{ana.project}/src/pay.py")
    ClaudeTalk(ana).user("Heron").call("Read", file_path=f"{ana.project}/app/Ledger.kt")
    ana.project.rename(ana.home / "origin")
    ana.git("clone", "-q", "origin", ana.project.name, cwd=ana.home)
    ana.recall("setup", "--host", "claude")
    expected = [on_our_file.id, only_talk.id] if was_set_up else [on_our_file.id]
    assert sorted(found(ana, "heron")) == sorted(expected)


def test_a_password_that_answers_a_question_is_masked_there_and_later(ana):
    talk = ClaudeTalk(told(ana)).user("Log in").reply("What is the staging password?")
    assert found(ana, "staging")
    talk.user("Wq83mZp0Lx7!")
    assert found(ana, "staging")
    talk.call("Bash", command="./login Wq83mZp0Lx7!").reply("Please paste the API key.").user("Try Zx81kkPq2 for now")
    talk.reply("I need a token too.").user("skip").reply("Which branch?").user("release2024")
    said = [each["text"] for each in ana.json("history", "--show", talk.id)]
    assert {"[secret]", "./login [secret]", "Try [secret] for now", "skip", "release2024"} <= set(said)
    assert b"wq83mzp0lx7" not in cached_bytes(ana)
