import json

import pytest
from support import secret_samples

from kb_recall.store import front_matter, journal, secrets
from kb_recall.store.note import NoteText

SEEDS = range(1, 6)
HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8"
PASSWORD = "Walrus" + "2031!"


def drawn(draw):
    return [text for seed in SEEDS for text in draw(seed)]


def digests(text):
    return {secret.digest for secret in secrets.find(text)}


def in_a_journal(text, **details):
    details |= {"at": "2026-09-02T14:31:09.000000Z", "conversation": HASH[:12]}
    details["code"] = {"src/auth.py::password": {"v": 1, "h": HASH[:16], "b": HASH, "commit": HASH}}
    return str(journal.NoteRecord("c4bc37a1", "2026-09-02", NoteText.parse(text), details))


def test_nine_secrets_in_ten_are_caught():
    texts = drawn(secret_samples.secrets)
    missed = [text for text in texts if not digests(text)]
    assert len(missed) <= 0.10 * len(texts), missed


def test_at_most_one_innocent_text_in_twenty_is_refused():
    texts = drawn(secret_samples.innocents)
    refused = [text for text in texts if digests(text)]
    assert len(refused) <= 0.05 * len(texts), refused


@pytest.mark.parametrize("lead", ["", "[gotcha] ", "[rule][supersedes:ded28d40] ", "[bug] A title\n"])
def test_a_journal_raises_the_same_alarms_as_the_text_that_was_saved(lead):
    for text in drawn(secret_samples.secrets) + drawn(secret_samples.innocents):
        assert digests(in_a_journal(lead + text)) == digests(lead + text), text


def test_a_notes_details_raise_the_same_alarms_as_the_fields_that_were_saved():
    for text in secret_samples.secrets(1) + secret_samples.innocents(1):
        entry = in_a_journal("[bug] Fine", source=text, commands=["mysql -p", text], keywords=["password", "Walrus31"])
        assert digests(entry) == digests(text), text


def test_front_matter_raises_no_alarm_that_its_fields_did_not():
    for text in drawn(secret_samples.innocents):
        summary = " ".join(text.split())
        if not digests(summary):
            fields = f"name: Reset password\nsummary: {front_matter.render(summary)}\nbranches: [fix/api-key2]"
            assert not digests(f"---\n{fields}\n---\n"), summary


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"version": 1, "roots": [HASH], "remote": "git.acme.io/team/token-service"}, indent=2),
        "  <!-- from:c4bc37a1 feature:password-reset2 finished:api-key 2026-09-02 -->",
        "fatal: could not read Password for 'https://bob2@git.acme.io': terminal prompts disabled",
        "remote: Invalid username or token. Password authentication is not supported for Git operations.",
        "git@git.acme.io: Permission denied (publickey,password). fatal: Could not read from remote repository.",
        'Load key "/home/ana/.ssh/id_ed25519": invalid format',
        "The fingerprint for the ED25519 key sent by the remote host is SHA256:uNiVztksCsDhcc0u9e8BujQXVUpKZIDTMczCvj3",
        "Offending ECDSA key in /home/ana/.ssh/known_hosts:12 Host key verification failed.",
        "fatal: Authentication failed for 'https://dev.acme.io/Org2/Proj/_git/KB2024/'",
        f"error: cannot lock ref 'refs/heads/api-key': is at {HASH} but expected {HASH[::-1]}",
        "https://my-organisation-name-2024@dev.acme.io/org/shop/_git/kb",
        "ssh://git@git.acme.io:2222/team/token-service.git",
        "git@git.acme.io:team/secret-santa2.git",
        "https://git.acme.io:8443/@team/kb.git",
        r"C:\Users\ana\secrets\kb2.git",
    ],
)
def test_our_own_files_and_gits_words_raise_no_alarm(text):
    assert not digests(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"one\r\ntwo\r\npassword = {PASSWORD}\r\n", 3),
        (f"The password is:\n```\n{PASSWORD}\n```", 3),
        (f"| User | Password |\n|---|---|\n| ana | none |\n| bo | {PASSWORD} |", 4),
        (in_a_journal("[bug] Fine\nStill fine", commands=[f"mysql -p{PASSWORD}"]), 3),
    ],
)
def test_an_alarm_names_the_line_of_the_value(text, line):
    assert [secret.line for secret in secrets.find(text)] == [line]


@pytest.mark.parametrize("piece", ["a", "a-", " ", '"', "(", "[", "://a:", "mysql ", "eyJ", "|key|\n|-|\n", "login("])
def test_a_secret_is_found_after_a_long_run_of_what_starts_a_pattern(piece):
    text = "token " + piece * (100_000 // len(piece)) + f" password={PASSWORD}"
    assert digests(f"password={PASSWORD}") <= digests(text)


@pytest.mark.parametrize("piece", ["an", "a-", "1.", "a.", "/a", "1h"])
def test_a_long_value_that_almost_has_a_harmless_form_is_judged(piece):
    assert digests("password: 12" + piece * 150 + "#Zebra7")


@pytest.mark.parametrize(
    "text",
    [
        "Passwords:\n- maple77harbor\n",
        "**Passwords for staging:**\n\n1. reader: see-vault\n2. admin: maple77harbor (until May)",
        "user,password,role\nana,,reader\nbo,maple77harbor,admin",
        "sudo password on build01 = maple77harbor",
        "The password for the build server is maple77harbor",
        "DB_PASS\u200bWORD=maple77harbor",
        "The pa\u200bssword is maple77harbor",
    ],
)
def test_a_password_is_found_apart_from_its_name(text):
    assert digests(text) == digests("DB_PASSWORD=maple77harbor") != set()


@pytest.mark.parametrize(
    "text",
    [
        "interface Login { password: string; token: AccessToken2 }",
        "restore key: node-modules-linux-x64-81db5e1ab2c7aa32",
        "Passwords:\n- argon2id\n- rotated: quarterly\n- DB_PASSWORD_2",
        "Services that need the password reset:\n- web01\n- worker2b",
        "user,password_hash\nana,9fceb02d0ae598e95dc970b7",
    ],
)
def test_types_cache_keys_and_lists_about_passwords_pass(text):
    assert not digests(text)


@pytest.mark.parametrize("row", ["password,url", "password,name,role", "- Passwords:"])
def test_a_secret_is_found_after_many_lines_that_each_look_like_a_heading(row):
    assert digests(f"{row}\n" * 3000 + f"DB_PASSWORD={PASSWORD}")
