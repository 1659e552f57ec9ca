"""Imports that did not know of each other may leave two versions of one record current. Only the later one counts."""

import json
from collections import defaultdict
from typing import NamedTuple

from kb_recall.index.connection import MANY, Connection, many
from kb_recall.index.provenance import Provenance
from kb_recall.index.records import FORGOTTEN

_ANY_IMPORTED = (
    f"SELECT 1 FROM entries CROSS JOIN imported ON entry = row WHERE entries.id IN {MANY} AND entries.id != ''"
)
# A forgotten version takes part, or forgetting it would bring the earlier one back.
_VERSIONS = f"""
    SELECT imported.slug, family, row, entries.id, time, details, retired = '' AND NOT twin AND NOT guard
    FROM (SELECT slug, family FROM imported WHERE family != '' GROUP BY slug, family HAVING count(*) > 1)
    CROSS JOIN imported USING (slug, family) CROSS JOIN entries ON row = entry
    WHERE family != '' AND retired IN ('', '{FORGOTTEN}')"""


class _Version(NamedTuple):
    row: int
    id: str
    time: str
    provenance: Provenance
    can_give_way: bool  # what a person has promoted, or made a guard, is theirs

    @property
    def lateness(self) -> tuple[int, int, str, str]:
        """The source's history decides, since the older version may have been imported last."""
        return self.provenance.commits, self.provenance.round, self.time, self.id


def outranked_ids(sql: Connection) -> set[str]:
    return set(sql.column("SELECT id FROM imported WHERE is_outranked"))


def retire_the_earlier(sql: Connection, settled_ids: set[str]) -> None:
    """Call it after the notes that were outranked until now have been settled anew."""
    if not sql.value(f"{_ANY_IMPORTED} LIMIT 1", many(settled_ids)):
        return
    sql.query("UPDATE imported SET is_outranked = 0 WHERE is_outranked")
    families = defaultdict(list)
    for slug, family, row, note_id, time, details, can_give_way in sql.query(_VERSIONS):
        provenance = Provenance.of(json.loads(details)) or Provenance()
        families[slug, family].append(_Version(row, note_id, time, provenance, can_give_way))
    for versions in families.values():
        latest = max(versions, key=lambda version: version.lateness)
        in_latest_file = {each.id for each in versions if each.provenance.blob == latest.provenance.blob}
        for version in versions:
            if version.can_give_way and version.id not in in_latest_file:
                sql.query("UPDATE entries SET retired = ? WHERE row = ?", latest.id, version.row)
                sql.query("UPDATE imported SET is_outranked = 1 WHERE entry = ?", version.row)
