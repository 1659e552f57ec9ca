"""A credential is refused wherever it stands, and talk about credentials is saved. Every value here is made up."""

import hashlib

from support import secret_samples
from support.team import sync_all, team

PASSWORD = "Walrus" + "2031!"
TOKEN = "q7Rk2Vx9" + "Lm4Tz8Bw" + "N3cJ6hYd"
HARD_SECRETS = [
    f"the password for staging is {PASSWORD}",
    f"Authorization: token {TOKEN}",
    f"CREATE USER app WITH PASSWORD '{PASSWORD}';",
    f"<password>{PASSWORD}</password>",
    f"- name: DB_PASSWORD\n  value: {PASSWORD}",
    f"machine git.acme.io login ana password {PASSWORD}",
    f"docker login -u ana -p {PASSWORD}",
    f"deploy --api-key {TOKEN}",
    f"API_TOKEN_STAGING={TOKEN}",
    f"password: {TOKEN[:8]}/{TOKEN[8:]}",
    f"password: {TOKEN[:8]}({TOKEN[8:]}",
    "password: " + "-".join(["walrus", "lantern", "velvet", "canoe"]),
    '"-----BEGIN ' + f'PRIVATE KEY-----\\n" +\n"{TOKEN}{TOKEN}\\n"',
    "hv" + f"s.{TOKEN}",
    f"https://acme.blob.core.windows.net/backups?sv=2022-11-02&sig={TOKEN}%3D",
    "AT" + f"ATT3{TOKEN}{TOKEN}",
]


def test_a_secret_is_refused_wherever_it_stands_and_is_never_shown_or_kept(ana):
    said = [ana.refusal("save", "-", stdin=f"[gotcha] Staging\n{text}") for text in HARD_SECRETS]
    assert all("of content holds what looks like" in message for message in said)
    kept = [path.read_bytes().decode(errors="replace") for path in ana.store.rglob("*") if path.is_file()]
    assert not [text for text in said + kept if PASSWORD in text or TOKEN[8:] in text]


def test_the_server_refuses_nine_secrets_in_ten(server):
    texts = secret_samples.secrets(11)
    saved = [text for text in texts if not server.attempt("save_memory", content=f"[gotcha] {text}").is_error]
    assert len(saved) <= 0.10 * len(texts), saved


def test_talk_about_secrets_is_saved_and_reaches_the_team(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    texts = secret_samples.innocents(11)
    texts += ["CACHE_KEY=user_profile_v2_20260101", "the password is argon2id-hashed"]
    with ana.server() as server:
        refused = [text for text in texts if server.attempt("save_memory", content=f"[gotcha] {text}").is_error]
    assert len(refused) <= 0.05 * len(texts), refused
    sync_all(ana, bo)
    assert texts[-2] in bo.titles()
    assert texts[-1] in bo.titles()


def test_a_value_allowed_at_the_save_passes_the_sync(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    title = f"The demo's password is {PASSWORD}"
    ana.save(f"[gotcha] {title}", "--command", f'mysql -p"{TOKEN}"', "--allow-secret")
    ana.recall("sync")
    bo.recall("sync")
    assert bo.titles() == [title]


def test_what_was_allowed_with_the_first_release_is_still_allowed(ana):
    hashed_then = {
        f"The demo's password is {TOKEN}.": f"{TOKEN}.",
        f"Use Bearer {TOKEN[::-1]}#1 there": TOKEN[::-1],
        f"It is at postgres://app:{PASSWORD}@db.acme.io/shop": PASSWORD,
    }
    for text in hashed_then:
        assert "looks like" in ana.refusal("save", text)
    hashes = [hashlib.sha256(value.encode()).hexdigest() for value in hashed_then.values()]
    ana.write(ana.store / ".state" / "allowed-secrets", "\n".join(hashes) + "\n")
    for text in hashed_then:
        ana.save(text)
    assert sorted(ana.titles()) == sorted(hashed_then)
