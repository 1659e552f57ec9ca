import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.person import Person

from kb_recall.store.readme import parse as parse_readme

AWKWARD_BODY = """## A heading
- **2026-01-01** [id:abcdef12]: **[rule] Not a note**
- **bold bullet**
---
Files: a.py
<!-- recall {"guard":true} -->
<!-- from:abcdef12 -->
See [resolved:{other}].

```python
open_fence = True"""


def made_up(prefix, length=36):
    """Built here, so that no scanner takes this file for a leak."""
    return prefix + ("A1b2C3d4E5f6G7h8" * 4)[:length]


SECRETS = [
    made_up("sk-ant-api03-"),
    made_up("ghp_"),
    "AKIA" + "Q3ZK7M2PX9WD4RTB",
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + made_up("MIIE"),
    "postgres://app:" + "tr0ub4dor-x9" + "@db.internal/shop",
    *(lead + made_up("", 14) for lead in ("password = ", "DB_PASS=", "**password**: ", "STRIPE_KEY=", "--password ")),
    *(lead + made_up("", 14) for lead in ('password => "', "curl -u admin:", "mysql -u root -p", "SECRET_KEY_BASE=")),
    "postgres://app:" + "$uper/S3cret9" + "@db.internal/shop",
]


def test_eight_processes_saving_at_once_lose_nothing(ana):
    start = threading.Barrier(8)

    def save_many(worker):
        with ana.server() as server:
            start.wait()
            return [server.call("save_memory", content=f"[bug] Fault {worker}x{n}") for n in range(25)]

    with ThreadPoolExecutor(8) as pool:
        replies = [reply for batch in pool.map(save_many, range(8)) for reply in batch]
    assert len(set(ana.titles())) == len(replies) == 200
    assert [feature["slug"] for feature in ana.json("list")] == ["pay"]


def test_eighty_features_created_at_once_all_exist(ana):
    ana.switch("main")

    def create_many(worker):
        with ana.server() as server:
            for n in range(20):
                server.call("init_feature", name=f"Feature {worker} {n}", slug=f"f-{worker}-{n}", summary="One")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create_many, range(4)))
    assert len(ana.json("list")) == 80
    assert (ana.kb / "features.md").read_text().count("README.md") == 80


def test_a_hand_edit_made_while_the_server_runs_is_seen_and_kept(ana, server):
    server.call("save_memory", content="[bug] First")
    journal, readme = ana.kb / "pay/memories-ana.md", ana.kb / "pay/README.md"
    journal.write_text(journal.read_text().replace("First", "First, corrected") + "\n- typed by hand\n")
    readme.write_text(readme.read_text() + "\n## Runbook\n\n<!-- ours -->\nPage Bo.\n")
    assert "typed by hand" in server.call("load_feature_context")
    server.call("save_memory", content="[bug] Second")
    server.call("update_readme", section="overview", content="Payments.", mode="append")
    assert ana.titles() == ["Second", "First, corrected", "typed by hand"]
    assert readme.read_text().endswith("## Runbook\n\n<!-- ours -->\nPage Bo.\n")


@pytest.mark.parametrize("slug", ["proj-1235", "../x", "proj", "PROJ-1234"])
def test_a_write_never_matches_a_slug_loosely(ana, slug):
    ana.recall("init", "Thing", "--slug", "proj-1234")
    before = ana.stored()
    assert "has no KB" in ana.refusal("save", "[bug] Lost", "--feature", slug)
    assert ana.stored() == before
    assert "proj-1234" in ana.refusal("save", "[bug] Lost", "--feature", "proj-1235")


def test_a_body_full_of_our_own_syntax_is_one_note_read_back_exactly(ana):
    other = ana.save("[rule] Stays current")
    body = AWKWARD_BODY.replace("{other}", other)
    note_id = ana.save(f"[gotcha] Awkward\n{body}")
    ana.save("[bug] After")
    ana.recall("promote", note_id)
    note = ana.json("show", note_id)
    assert (note["title"], note["body"], note["guard"]) == ("Awkward", body, False)
    assert ana.titles() == ["After", "Awkward", "Stays current"]
    sections = parse_readme((ana.kb / "pay/README.md").read_text()).sections
    assert [section.key for section in sections] == ["", "critical_warnings"]
    assert ana.recall("load").count("open_fence") == 1


def test_a_repeat_adds_nothing_and_a_negation_names_the_rule_it_may_replace(ana, server):
    rule = ana.save("[rule] Refunds MUST go through the ledger")
    assert f"Already saved as [id:{rule}]" in server.call(
        "save_memory", content="[rule] Refunds MUST go  through the ledger"
    )
    assert f"[supersedes:{rule}]" in server.call("save_memory", content="[rule] Refunds MUST NOT go through the ledger")
    assert len(ana.titles()) == 2
    server.call("save_memory", content=f"[rule][supersedes:{rule[:5]}] Refunds MUST NOT go through the ledger")
    assert ana.titles() == ["Refunds MUST NOT go through the ledger"]


def test_injected_context_fed_back_adds_no_note(ana, server):
    ana.save("[gotcha] Split refunds lose a cent\nEach line is rounded alone.")
    opening = ana.opening()
    server.refusal("save_memory", content=opening)
    assert "Already saved" in server.call("save_memory", content=opening[opening.index("- [id:") :].split("\n</")[0])
    assert len(ana.titles()) == 1


@pytest.mark.parametrize("name", ["José Ñúñez", "ACME/jdoe"])
def test_names_and_text_in_any_script_are_kept_exactly(tmp_path, name):
    person = Person(tmp_path, name).register().switch("feat/返金")
    summary = 'Pay | refund: see #12, "now"'
    person.recall("init", "Rückerstattung", "--summary", summary, "--ticket", "012345")
    note = person.json("show", person.save("[bug] 返金が二重になる 🧾\nОшибка: café"))
    assert (note["author"], note["title"], note["body"]) == (name, "返金が二重になる 🧾", "Ошибка: café")
    (feature,) = person.json("list")
    assert (feature["summary"], feature["tickets"]) == (summary, ["012345"])
    assert len(list(person.kb.glob("*/memories-*.md"))) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "cp932"])
def test_pipes_carry_utf8_under_any_locale(ana, encoding):
    env = {"PYTHONIOENCODING": encoding, "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ana.save("[gotcha] 返金 costs €5 🧾", "--keyword", "größe", env=env)
    assert "返金 costs €5 🧾" in ana.opening(env=env)
    assert ana.json("log", env=env)[0]["title"] == "返金 costs €5 🧾"
    with ana.server(env=env) as server:
        assert "返金 costs €5 🧾" in server.call("load_feature_context")


def test_a_secret_is_refused_in_every_field_and_kept_nowhere(ana, server):
    note = ana.save("[bug] Harmless")
    said = [server.refusal("save_memory", content=f"[gotcha] Use this\n{secret}") for secret in SECRETS]
    secret = SECRETS[0]
    for field in ("files", "commands", "keywords"):
        said.append(server.refusal("save_memory", content="[bug] Fine", **{field: [secret]}))
        said.append(server.refusal("update_memory", id=note, **{field: [secret]}))
    said += [server.refusal("save_memory", content="[bug] Fine", **{field: secret}) for field in ("source", "slug")]
    for field in ("name", "slug", "summary", "ticket", "branch", "username"):
        said.append(server.refusal("init_feature", **{"name": "New", field: secret}))
    said.append(server.refusal("update_readme", section="overview", content=secret, mode="append"))
    said.append(server.refusal("update_feature_index", field="summary", value=secret))
    said.append(server.refusal("report_miss", description=secret))
    said.append(server.refusal("record_outcome", id=note, success=True, detail=secret))
    said.append(server.refusal("load_feature_context", slug=secret))
    said.append(server.refusal("save_memory", content="[bug] Fine", files=secret))
    assert all("looks like" in message for message in said)
    said.append(server.refusal("save_memory", content="[bug] Fine", files={"path": secret}))
    everything = "".join(said).encode() + b"".join(path.read_bytes() for path in ana.store.rglob("*") if path.is_file())
    assert not [secret for secret in SECRETS if secret[-12:].encode() in everything.replace(b"db.internal/shop", b"")]


def test_talk_of_secrets_is_saved_unchanged(ana, server):
    lines = [
        "The password is checked twice, and the token is refreshed hourly",
        "Broke in 9fceb02d0ae598e95dc970b74767f19372d61af8, job 123e4567-e89b-12d3-a456-426614174000",
        "API_KEY=$API_KEY and postgres://postgres:postgres@localhost",
        'token = os.environ["GITHUB_TOKEN_2"], secret: settings.oauth2.client_secret',
        "The token is base64url-encoded. Password: argon2id. max_token: 128000000000, CACHE_KEY=user_profile_v2",
        "See https://localhost:8080/users/@me on branch sk-1234-fix-the-login-page-now",
        "The task-runner-configuration-loader uses sk-learn-compatible-estimators",
        "The password is base64-encoded; token: 123e4567 expires; files start -----BEGIN PRIVATE KEY-----",
    ]
    for line in lines:
        server.call("save_memory", content=line)
    assert ana.titles() == lines[::-1]


def test_a_person_can_overrule_a_false_alarm(ana):
    text = f"[gotcha] The fixture key is {SECRETS[1]}"
    assert "--allow-secret" in ana.refusal("save", text)
    ana.recall("promote", ana.save(text, "--allow-secret"))
    assert SECRETS[1] in ana.opening()


def test_a_note_at_the_limit_is_saved_and_one_past_it_is_refused(ana):
    ana.save("x" * 8000)
    assert "8,001 characters" in ana.refusal("save", "y" * 8001)
    assert "empty" in ana.refusal("save", "[gotcha]  ")
    assert len(ana.titles()) == 1


def test_a_preference_is_personal_and_a_trunk_save_is_the_projects(ana):
    assert "shop/_personal" in ana.recall("save", "[preference] Short commits")
    assert "shop/_project" in ana.switch("main").recall("save", "[rule] Tag releases")
    ana.save("[pattern] Small functions", "--feature", "_global")
    assert (ana.store / "_global/memories-ana.md").exists()
    opening = ana.switch("feat/other").opening()
    assert all(text in opening for text in ("Short commits", "Tag releases", "Small functions"))


def test_the_users_own_templates_are_used(ana):
    ana.write(ana.store / "_templates/README.md", "# $name\n\n## Overview\n\n## Risks\n\nCosts $5.\n")
    ana.write(ana.store / "_templates/journal.md", "# Diary of $user\n")
    ana.save("[bug] One")
    assert "## Risks\n\nCosts $5." in (ana.kb / "pay/README.md").read_text()
    assert (ana.kb / "pay/memories-ana.md").read_text().startswith("# Diary of Ana\n\n- **")
    assert ana.json("list")[0]["branches"] == ["feat/pay"]


def test_a_miss_points_at_a_section_to_mend(ana, server):
    assert "business_rules" in server.call("report_miss", description="Used floats; amounts must be integers")
    assert ana.json("log")[0]["tag"] == "MISS"


def test_forgetting_retires_and_purging_removes_the_text_everywhere(ana):
    kept, purged = ana.save("[bug] Merely wrong"), ana.save("[gotcha] Customer Zebediah overpaid")
    ana.recall("promote", purged)
    ana.recall("forget", kept)
    ana.commit(cwd=ana.kb)
    assert "--yes" in ana.refusal("forget", purged, "--purge")
    said = ana.recall("forget", purged, "--purge", "--yes")
    assert "-- **[gotcha] Customer Zebediah" in said
    assert "git history" in said
    assert ana.titles() == []
    assert ana.titles("--retired") == ["Merely wrong"]
    files = [path for path in ana.store.rglob("*") if path.is_file() and ".git" not in path.parts]
    assert not [path for path in files if b"zebediah" in path.read_bytes().lower()]


def test_only_its_author_can_purge_a_note(ana):
    ana.write(ana.kb / "pay/memories-bo.md", "- **2026-09-02** [id:b0b0b0b0]: Bo's\n")
    assert "Only its author" in ana.refusal("forget", "b0b0", "--purge", "--yes")


def test_a_short_id_means_its_own_feature_first_and_an_ambiguous_one_is_refused(ana):
    ana.save("[bug] Makes the KB")
    for kb, note_id in (("pay", "abcd1111"), ("other", "abcd2222"), ("third", "abcd3333")):
        ana.write(ana.kb / kb / "memories-bo.md", f"- **2026-09-02** [id:{note_id}]: In {kb}\n")
    assert ana.json("show", "abcd")["title"] == "In pay"
    refusal = ana.switch("main").refusal("show", "abcd")
    assert "other/abcd2222" in refusal
    assert ana.json("show", "other/abcd")["title"] == "In other"


def test_usage_logs_have_a_line_a_call_and_none_of_the_text(ana, server):
    server.call("save_memory", content="[gotcha] Xylophone overflow", keywords=["xylophone"])
    server.call("search_features", query="quokka")
    server.refusal("load_feature_context", slug="wombat")
    ana.switch("main").prompt("mend the xylophone, platypus")
    lines = [json.loads(line) for line in (ana.store / "usage.jsonl").read_text().splitlines()]
    assert [line.get("status", line["event"]) for line in lines] == ["ok", "ok", "refused", "opening", "delivery"]
    logs = ((ana.store / "usage.log").read_text() + json.dumps(lines)).lower()
    assert not [word for word in ("xylophone", "quokka", "wombat", "platypus") if word in logs]


def test_usage_logs_are_capped(ana):
    ana.write(ana.store / "usage.log", "x" * 2_000_000)
    ana.opening()
    ana.opening()
    assert (ana.store / "usage.log").stat().st_size < 1000


def test_a_delivered_line_is_a_repeat_only_if_it_says_nothing_new(ana):
    note = ana.save("[rule] Refunds take 30 days (see policy, 2026-01-05)")
    (line,) = [line for line in ana.switch("main").recall("load", "pay").splitlines() if note in line]
    assert ana.save(line) == ana.save(line.partition("] ")[2]) == note
    assert ana.save(f"{line}\n  But only on Fridays") != note


def test_a_replacement_reaches_everyone_that_the_old_note_did_and_keeps_its_triggers(ana):
    old = ana.save("[rule] Timeout MUST be 30", "--feature", "_project", "--command", "deploy", "--guard")
    new = ana.json("save", f"[rule][supersedes:{old}] Timeout MUST be 60")
    assert (new["feature"], new["commands"], new["guard"]) == ("_project", ["deploy"], True)
    everywhere = ana.save("[preference] Tabs", "--feature", "_global")
    assert ana.json("save", f"[preference][supersedes:{everywhere}] Spaces")["feature"] == "_global"
    assert "cannot retire" in ana.refusal("save", f"[preference][supersedes:{new['id']}] I like 90")
    assert "one id" in ana.refusal("save", f"[rule][supersedes:{old},{old}] Both")


def test_a_miss_reported_twice_is_one_note_that_the_audit_points_out(ana, server):
    for _ in range(2):
        server.call("report_miss", description="Forgot to round")
    assert ana.titles() == ["Forgot to round"]
    assert ana.json("audit")[0]["kind"] == "repeated miss"
