"""Moving in from kb-recall 0.3.0."""

import json
import os
import pty
import subprocess

import pytest
from support.person import Person

INDEX = """\
# Feature Knowledge Base Index

| Feature | Slug | Ticket(s) | Branch(es) | Summary | Last Updated |
|---|---|---|---|---|---|
| Payments | payments | SHOP-1 | feat/pay, fix/cents | Cards | wallets | 2026-09-18 |

{more}---
"""
README = """\
<!-- Written by a tool. -->
# {name} — Knowledge Base

<overview>
All about {name}.
</overview>

<critical_warnings>
**[gotcha] Callbacks arrive twice**
Make the handler idempotent.
<!-- from:aaaaa1 2026-09-02 -->
</critical_warnings>
"""
JOURNAL = """\
# Memories

---
- **2026-09-05** [id:aaaaa3]: [decision] [supersedes:aaaaa2] Use a queue

- **2026-09-03** [id:aaaaa2]: [decision] Post at once

- **2026-09-02** [id:aaaaa1]: **[gotcha] Callbacks arrive twice**
Make the handler idempotent.
""".replace("\n", "\r\n")
OLD_BLOCK = "## Feature Knowledge Bases (recall-mcp)\n\nRules.\n\n### More\n- Mend what the miss revealed as missing.\n"


@pytest.fixture
def veteran(tmp_path):
    person = Person(tmp_path / "ana").switch("feat/pay")
    person.register(projects=[str(person.project), str(tmp_path / "notes")], username="ana-silva", block_idle=False)
    for store in (person.kb, person.store / "notes"):
        person.write(store / "features.md", INDEX.format(more=""))
        person.write(store / "payments/README.md", README.format(name="Payments"))
        person.write(store / "payments/memories-josé.md", JOURNAL)
    return person


def test_every_registered_store_is_converted_once_with_a_backup(veteran):
    assert veteran.json("setup")["upgraded"] == {"shop": ["payments"], "notes": ["payments"]}
    assert (veteran.kb / "payments/memories-josé.md").read_bytes() == JOURNAL.encode()
    backup = veteran.store / ".state/projects/shop/before-upgrade/payments/README.md"
    assert backup.read_text() == README.format(name="Payments")
    readme = (veteran.kb / "payments/README.md").read_text()
    assert all(kept in readme for kept in ("fix/cents", "SHOP-1", "Cards | wallets", "## Critical warnings"))
    opening = veteran.opening()
    assert opening.count("Make the handler idempotent") == 1
    assert "Use a queue" in opening
    assert "Post at once" not in opening
    assert veteran.json("config", "block_idle") == {"block_idle": False}
    assert veteran.json("setup")["upgraded"] == {}


def test_a_shared_store_waits_for_a_yes_and_converts_what_arrives_later(veteran, tmp_path):
    remote, theirs = tmp_path / "kb.git", tmp_path / "theirs"
    veteran.git("init", "-qb", "main", cwd=veteran.kb)
    veteran.commit(cwd=veteran.kb)
    veteran.git("clone", "-q", "--bare", veteran.kb, remote)
    veteran.git("remote", "add", "origin", remote, cwd=veteran.kb)
    before = veteran.stored()
    assert "teammates must upgrade" in veteran.refusal("setup")
    assert veteran.stored() == before
    assert not (veteran.home / ".claude").exists()
    veteran.recall("setup", "--yes")
    assert "features.md" not in veteran.git("ls-files", cwd=veteran.kb)

    veteran.git("clone", "-q", remote, theirs)
    veteran.write(theirs / "features.md", INDEX.format(more="| Tax | tax | SHOP-2 | feat/vat | Rates | 2026-10-01 |\n"))
    veteran.write(theirs / "tax/README.md", README.format(name="Tax"))
    veteran.commit(cwd=theirs)
    veteran.git("push", "-q", cwd=theirs)
    assert "recall setup" in veteran.recall("sync")
    veteran.recall("setup")
    assert "All about Tax" in veteran.switch("feat/vat").opening()
    assert "tickets: [SHOP-2]" in (veteran.kb / "tax/README.md").read_text()


def test_the_old_hooks_server_and_links_are_replaced_and_the_old_package_is_untouched(veteran):
    old = veteran.home / "old env"
    hook = {"matcher": "", "hooks": [{"type": "command", "command": f"{old}/bin/recall prompt"}]}
    server = json.dumps({"mcpServers": {"recall": {"command": f"{old}/bin/recall-server"}}})
    copilot = {"version": 1, "hooks": {"sessionStart": [{"command": f"{old}/bin/recall-copilot-hook sessionStart"}]}}
    written = [
        veteran.write(veteran.home / ".claude/settings.json", json.dumps({"hooks": {"UserPromptSubmit": [hook]}})),
        veteran.write(veteran.home / ".claude.json", server),
    ]
    in_checkout = [veteran.write(".mcp.json", server), veteran.write(".github/hooks/recall.json", json.dumps(copilot))]
    shipped = veteran.write(old / "kb_recall/commands/save.md", "The old command.")
    links = {
        ".claude/commands/recall/save.md": shipped,
        ".copilot/skills/recall-save/SKILL.md": old / "kb_recall/skills/recall-save/SKILL.md",
    }
    for link, target in links.items():
        (veteran.home / link).parent.mkdir(parents=True)
        (veteran.home / link).symlink_to(target)
    veteran.recall("setup")
    assert not any("old env" in path.read_text() for path in written)
    assert not any(path.exists() for path in in_checkout)
    assert all("save_memory" in (veteran.home / link).read_text() for link in links)
    assert shipped.read_text() == "The old command."


def test_only_a_person_can_have_the_old_instructions_removed_and_their_own_text_stays(veteran):
    instructions = veteran.write("CLAUDE.local.md", f"Mine above.\n\n\n{OLD_BLOCK}\nMine below.\n")
    assert "CLAUDE.local.md" in veteran.recall("setup", "--yes")
    assert OLD_BLOCK in instructions.read_text()

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    command = [veteran.scripts / "recall", "setup"]
    subprocess.run(
        command, cwd=veteran.project, env=veteran.env, stdin=terminal, stdout=terminal, timeout=60, check=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert instructions.read_text() == "Mine above.\n\nMine below.\n"


def test_an_example_of_the_old_format_is_left_alone(ana):
    text = "# Notes\n\n```\n<overview>\nAn example\n</overview>\n```\n"
    readme = ana.write(ana.kb / "pay/README.md", text)
    assert ana.run("recall", "list").stderr == ""
    ana.recall("setup")
    assert readme.read_text() == text
