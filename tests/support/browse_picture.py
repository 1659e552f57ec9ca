"""Makes docs/browse.png, from the invented notes of a shop."""

import json
import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.browser import chromium
from support.person import PAY, Person, scratch_folder

PICTURE = Path(__file__).parents[2] / "docs/browse.png"
READMES = {
    "refunds": "name: Refunds\nsummary: Refund part of an order\nbranches: [feat/pay]\ntickets: [SHOP-412]\n---\n\n"
    "## Key files\n\n- `src/pay.py` charges and refunds\n\n## Business rules\n\n- A refund never exceeds the charge\n",
    "store-credit": "name: Store credit\nsummary: Pay a refund out as credit\nparent: refunds\n---\n",
    "coupons": "name: Coupons\nsummary: Codes that take a share off the cart\nstatus: finished\n---\n",
}
# The journal, the days since it was saved, and the text. A note's id is its place here, eight times.
NOTES = [
    ("store-credit/memories-bo", 1, "[decision] Credit never expires\n  Some countries forbid an expiry date."),
    ("_project/memories-chen", 2, "[constraint] Amounts are whole cents\n  Floats drift when `total()` adds them."),
    ("refunds/memories-bo", 5, "[decision][supersedes:44444444] Retry a refund three times\n  Once lost too many."),
    ("refunds/memories-bo", 9, "[decision] Retry a refund once"),
    ("refunds/memories-chen", 9, "[bug] The gateway answers 200 to a declined refund"),
    ("store-credit/memories-chen", 12, "[idea] Show the balance at checkout"),
    ("coupons/memories-ana", 20, "[pattern] Apply coupons before tax, in src/cart/totals.py"),
    ("coupons/memories-bo", 23, "[bug] Codes were compared with their case"),
]


def day(ago):
    return (datetime.now(UTC) - timedelta(days=ago)).date().isoformat()


def shop(home):
    """Ana, with three features, a stale note, a guard and a replaced note."""
    ana = Person(home).register()
    for path in ("src/cart/totals.py", "db/migrations/001.sql", "web/checkout.ts"):
        ana.write(path, "\n")
    ana.commit()
    for slug, text in READMES.items():
        ana.write(ana.kb / slug / "README.md", f"---\n{text}")
    journals = {}
    for number, (journal, ago, text) in enumerate(NOTES, 1):
        journals.setdefault(journal, []).append(f"- **{day(ago)}** [id:{str(number) * 8}]: {text}\n")
    for journal, entries in journals.items():
        ana.write(ana.kb / f"{journal}.md", "\n".join(entries))
    ana.save("[rule] Never edit a migration that has run", "--guard", "--file", "db/migrations/")
    ana.save("[gotcha] Split refunds can lose a cent\nEach line is rounded alone.", "--file", "src/pay.py::refund")
    ana.write("src/pay.py", PAY.replace("-amount", "-round(amount)"))
    ana.commit()
    chance = random.Random(1)
    days = [day(ago) for ago in range(28) for _ in range(chance.randint(0, 16 - ago // 2))]
    events = [json.dumps({"ts": each, "event": "delivery", "project": "shop"}) for each in days]
    ana.write(ana.store / "usage.jsonl", "\n".join(events) + "\n")
    return ana


if __name__ == "__main__":
    with scratch_folder() as folder, chromium() as browser:
        page = Path(folder, "page.html")
        shop(Path(folder, "ana")).recall("browse", "-o", page, "--personal")
        tab = browser.new_page(viewport={"width": 1120, "height": 760})
        tab.goto(page.as_uri())
        tab.screenshot(path=PICTURE)
