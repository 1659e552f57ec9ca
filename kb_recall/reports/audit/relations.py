"""Notes that repeat or contradict each other, and links that lead nowhere."""

from __future__ import annotations

from collections.abc import Iterator

from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.reports.audit.findings import AuditFinding, FindingKind
from kb_recall.search import agreement, similar_notes
from kb_recall.store.project import GLOBAL_KB, PROJECT_KB

ALIKE_MISSES = 0.3  # the share of their terms that two reports of one mistake have in common


def near_duplicates(index: Index) -> Iterator[AuditFinding]:
    rivals = {frozenset([one_row, other_row]) for one_row, _, other_row, _ in index.links.rival_rewordings()}
    for older, newer in similar_notes.pairs(index, similar_notes.NEAR_DUPLICATE, misses=False):
        if {older.row, newer.row} in rivals:  # `unsettled_links` reports them
            continue
        if agreement.may_disagree(older, newer):
            text = "They have nearly the same words but may disagree. Retire one, or keep both."
            yield AuditFinding(FindingKind.CONTRADICTION, newer.slug, text, (newer, older))
        elif similar_notes.titles_agree(older, newer) and not agreement.name_other_things(older, newer):
            yield _duplicate(older, newer)


def _duplicate(older: Note, newer: Note) -> AuditFinding:
    kept, spare = similar_notes.kept_and_spare(older, newer)
    merge = ("merge", spare.id, kept.id)
    if not agreement.surely_agree(older, newer):
        advice = f"Their words differ. If they say the same, run `recall merge {spare.id} {kept.id}`."
        return AuditFinding(FindingKind.DUPLICATE, spare.slug, advice, (spare, kept), commands=(merge,))
    no_kb_would_lose_it = kept.slug in (spare.slug, PROJECT_KB, GLOBAL_KB)
    if no_kb_would_lose_it:
        advice = f"Run `recall merge {spare.id} {kept.id}`."
        return AuditFinding(
            FindingKind.DUPLICATE, spare.slug, advice, (spare, kept), is_mergeable=True, commands=(merge,)
        )
    advice = "Promote one to the project, and merge."
    promote = ("promote", kept.id, "--to-project")
    return AuditFinding(FindingKind.DUPLICATE, spare.slug, advice, (spare, kept), commands=(promote, merge))


def repeated_misses(index: Index) -> Iterator[AuditFinding]:
    text = "The same mistake was made again. Put what was missed in the README, or make it a guard."
    for miss in index.notes.repeated_misses():
        yield AuditFinding(FindingKind.REPEATED_MISS, miss.slug, text, (miss,))
    for older, newer in similar_notes.pairs(index, ALIKE_MISSES, misses=True):
        yield AuditFinding(FindingKind.REPEATED_MISS, newer.slug, text, (newer, older))


def unsettled_links(index: Index) -> Iterator[AuditFinding]:
    for one_row, _, other_row, _ in index.links.rival_rewordings():
        one, other = index.notes.at([one_row, other_row])
        text = "Two people reworded one note. Keep one wording, and retire the other."
        yield AuditFinding(FindingKind.CONTRADICTION, one.slug, text, (one, other))
    purged_ids = index.amendments.purged_ids()
    for link in index.links.broken_or_contradicting():
        if link.target_row is not None:
            note, opponent = index.notes.at([link.row, link.target_row])
            if not opponent.retired:
                text = "Settle it, and retire the one that is wrong."
                yield AuditFinding(FindingKind.CONTRADICTION, note.slug, text, (note, opponent))
        elif link.target not in purged_ids:
            (note,) = index.notes.at([link.row])
            if link.kind == "supersedes" and note.details.editor:  # its earlier words may have stayed personal
                continue
            text = f"[{link.kind}:{link.target}] names no one note."
            yield AuditFinding(FindingKind.BROKEN_REFERENCE, note.slug, text, (note,))
