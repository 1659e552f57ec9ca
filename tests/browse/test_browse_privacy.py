"""What the written file holds, and who can read it."""

import json
import re
import stat

from support.person import PAY


def published(person, *arguments):
    path = person.home / "public/index.html"
    person.recall("browse", "-o", path, *arguments)
    return path.read_text("utf-8")


def contents(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_a_published_page_has_nothing_of_the_person_or_their_machine(ana):
    shared = ana.save("[gotcha] Split refunds lose a cent when each line is rounded", "--file", "src/pay.py")
    twin = ana.save(
        f"[gotcha][contradicts:{shared}] Split refunds lose a cent when each line is rounded, zebra",
        *("--feature", "_personal", "--file", "src/pay.py::refund", "--keyword", "okapi"),
    )
    everywhere = ana.save("[rule] Answer as a giraffe", "--feature", "_global")
    ana.write("src/pay.py", PAY.replace("-amount", "0"))
    ana.write("untracked-walrus/notes.txt", "")
    details = {"source": f"{ana.home}/diary.md", "files": [f"{ana.project}/src/gone.py", f"{ana.home}/x.py"]}
    typed = f"- **2026-01-01** [id:aaaa1111]: [idea][relates:{twin}] Typed\n  <!-- recall {json.dumps(details)} -->\n"
    ana.write(ana.kb / "pay/memories-bo.md", typed)
    ana.write(ana.kb / "pay/memories-chen.md", b"- \xff\n")
    ana.write(ana.kb / "_personal/memories-walrus.md", b"- \xff\n")
    delivery = {"ts": "2020-01-01T00:00:00Z", "event": "delivery", "project": "shop", "ids": [shared]}
    ana.write(ana.store / "usage.jsonl", f"{json.dumps(delivery)}\n" * 6)

    private = [twin, everywhere, "zebra", "okapi", "giraffe", "walrus", "_personal", "_global", str(ana.home)]
    private += ["diary", "delivered", "Matched 6 times"]
    shown = json.dumps(contents(published(ana)))
    assert [word for word in private if word in shown] == []
    assert "memories-chen.md could not be read" in shown
    assert sum(day["saved"] for day in json.loads(shown)["days"]) == 1

    with_personal = json.dumps(contents(published(ana, "--personal")))
    assert [word for word in private if word not in with_personal] == []
    assert stat.S_IMODE((ana.home / "public/index.html").stat().st_mode) == 0o600


def test_the_page_that_is_opened_is_private_and_a_purge_removes_it(ana):
    note = ana.save("[gotcha] The vault opens at midnight")
    ana.recall("promote", note)
    browser = ana.write_script(ana.home / "browser", 'echo "$1" > "$HOME/opened"')
    said = ana.recall("browse", env={"BROWSER": str(browser)})
    (page,) = ana.store.glob(".cache/**/*.html")
    assert page.as_uri() in said
    assert (ana.home / "opened").read_text().strip() == page.as_uri()
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert "midnight" in page.read_text("utf-8")
    assert ana.git("status", "--porcelain") == ""

    ana.recall("forget", note, "--purge", "--yes")
    assert not page.exists()
    assert "midnight" not in published(ana, "--personal")


def test_a_purged_note_that_an_old_journal_brings_back_stays_out(ana):
    note = ana.save("[gotcha] The vault opens at midnight")
    journal = ana.kb / "pay/memories-ana.md"
    before = journal.read_text()
    ana.recall("forget", note, "--purge", "--yes")
    journal.write_text(before)
    assert "midnight" not in published(ana)


def test_a_personal_note_typed_by_hand_does_not_retire_one_on_the_teams_page(ana):
    shared = ana.save("[rule] Round last")
    ana.write(ana.kb / "_personal/memories-ana.md", f"- [rule][supersedes:{shared}] Round first\n")
    (entry,) = [entry for entry in contents(published(ana))["entries"] if entry["key"] == shared]
    assert not {"retired", "replacedBy", "relations"} & set(entry)


def test_a_reworded_note_names_its_editor_and_one_made_personal_leaves_the_page(ana):
    ana.write(ana.kb / "pay/memories-bo.md", "- **2026-01-01** [id:aaaa1111]: [rule] Round first\n")
    ana.recall("edit", "aaaa1111", "--text", "[rule] Round last")
    moved = ana.save("[idea] Learn the zither")
    ana.recall("move", moved, "--to", "_personal", "--yes")
    shown = contents(published(ana))
    new, old = [entry for entry in shown["entries"] if "id" in entry]
    assert (new["author"], new["editor"], old["replacedBy"]) == ("bo", "Ana", new["key"])
    assert "zither" not in json.dumps(shown)


def test_a_folder_is_refused_as_the_output(ana):
    assert "is not a file" in ana.refusal("browse", "-o", "src")
    assert "is not a file" in ana.refusal("browse", "-o", "")


def test_a_command_holds_any_folder_name_as_one_word(ana):
    ana.write(ana.kb / "-it's $(odd); name/memories-bo.md", "- A note with no README\n")
    (finding,) = contents(published(ana))["findings"]
    assert "A note with no README" in ana.run("sh", "-c", finding["commands"][0]).stdout
