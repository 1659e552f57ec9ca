"""How an entry reads to a model."""

from __future__ import annotations

from kb_recall.index.database import Index
from kb_recall.index.records import (
    Entry,
    FeatureStatus,
    Knowledge,
    Note,
    ReadmeItem,
    Retirement,
    RetirementCause,
    Tier,
)
from kb_recall.safe_text import CUT_MARK, clipped, inert, size
from kb_recall.store import marks

MIN_TITLE_CHARS = 20
TITLE_CHARS = 140
STALE_REMARK_CHARS = 120
MOST_OPPONENTS = 3
EXCERPT_CHARS = 1000  # a note that has to be cut anyway leaves the room to others
MIN_EXCERPT_CHARS = 60
WHOLE = 10**12  # as a limit


class Presenter:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.muted = marks.read(index.project.home, "muted")
        self._opponents = index.links.opponents()

    def worded(self, entry: Entry) -> Entry:
        return self.worded_note(entry) if isinstance(entry, Note) else entry

    def worded_note(self, note: Note) -> Knowledge:
        """A promoted note as its README words it, since people correct it there. A note in two versions, as both."""
        if item := self.index.items.at(note.item_row):
            return item._replace(slug=note.slug)
        if note.rival_row:
            from kb_recall.store.note import NoteText, as_conflict  # its patterns are slow to compile

            versions = self.index.notes.at([note.row, note.rival_row])
            both = as_conflict([NoteText(each.tag, each.title, each.body) for each in versions])
            return note._replace(title=both.title, body=both.body, rival_row=None)
        return note

    def with_opponents(self, entry: Entry) -> list[Entry]:
        """The entry, then the notes that contradict it: one without the others would mislead."""
        rows = [opponent.row for opponent in self._opponents.get(entry.id, []) if opponent.id not in self.muted]
        opponents = self.index.notes.at(rows[:MOST_OPPONENTS])
        return [self.worded(entry), *map(self.worded_note, opponents)]

    def full(self, entry: Entry, limit: int, *, shown_in: str = "") -> str:
        """The entry in at most `limit` characters. Its KB is named, unless that is the one that it is `shown_in`."""
        if isinstance(entry, ReadmeItem) and _was_typed_there(entry) and entry.slug == shown_in:
            return clipped(_shown_start(entry.source, limit), limit, CUT_MARK)
        lead = _lead(entry)
        title = _shown_start(entry.title, limit)
        byline = self._byline(entry, shown_in)
        text = lead + title + byline + _indented(_shown_start(entry.body, limit))
        title_room = max(limit - size(lead + byline + CUT_MARK), MIN_TITLE_CHARS)
        if size(text) > limit and size(title) > title_room:
            text = lead + clipped(title, title_room) + byline + CUT_MARK
        return clipped(text, limit, CUT_MARK)

    def excerpt(self, entry: Entry, limit: int, *, words: str = "", path: str = "", shown_in: str = "") -> str:
        """As `full`, if that fits. Otherwise its title, with its lesson or decision and the part that matched.

        `words` and `path` are what brought it.
        """
        whole = self.full(entry, limit, shown_in=shown_in)
        is_shown_as_typed = isinstance(entry, ReadmeItem) and _was_typed_there(entry) and entry.slug == shown_in
        if not whole.endswith(CUT_MARK) or is_shown_as_typed:
            return whole
        from kb_recall.delivery import excerpts  # most notes are short

        limit = min(limit, EXCERPT_CHARS)
        title, body = excerpts.title_and_body(entry)
        head = _lead(entry) + title + self._byline(entry, shown_in)
        if limit - size(head) < MIN_EXCERPT_CHARS:
            return self.full(entry, limit, shown_in=shown_in)
        return head + excerpts.excerpt(body, limit - size(head), words, path)

    def title(self, entry: Entry) -> str:
        title = clipped(_shown_start(entry.title, TITLE_CHARS), TITLE_CHARS)
        remarks = "".join(f" ({remark})" for remark in self._remarks(entry))
        return _lead(entry) + title + remarks

    def writer(self, entry: Entry) -> str:
        if not entry.author and not isinstance(entry, Note):
            return f"README {entry.section}"
        names = self.names(entry)
        if entry.date:
            return _one_line(f"{names}, {entry.date}")
        return _one_line(names)

    def names(self, entry: Entry) -> str:
        """Of those who wrote it. A promoted item has its note's."""
        if isinstance(entry, ReadmeItem) and entry.note_row:
            entry = next(iter(self.index.notes.at([entry.note_row])), entry)
        return entry.writers if isinstance(entry, Note) else entry.author

    def _byline(self, entry: Entry, shown_in: str) -> str:
        origin = self.writer(entry)
        if isinstance(entry, ReadmeItem) and entry.via:
            origin = f"from {entry.via.partition(':')[2]}, {origin}"
        elif entry.slug != shown_in:
            origin = f"{entry.slug}, {origin}"
        facts = [_one_line(origin), *self._remarks(entry)]
        return f" ({'; '.join(facts)})"

    def _remarks(self, entry: Entry) -> list[str]:
        remarks = []
        if entry.golden:
            remarks.append("golden")
        if entry.flags.pinned:
            remarks.append("pinned")
        if entry.retired:
            remarks.append(_retirement_remark(entry.retired))
        elif entry.tier is Tier.HANDOFF and self._is_finished(entry.slug):
            remarks.append("from a finished feature, not current")
        if isinstance(entry, Note) and entry.rival_row:
            remarks.append("conflicts with another version that has this id")
        if entry.stale:
            remarks.append(f"may be stale: {clipped(inert(entry.stale), STALE_REMARK_CHARS)}")
        for opponent in self._opponents.get(entry.id, [])[:MOST_OPPONENTS]:
            remarks.append(f"contradicts id:{opponent.id}")
        return remarks

    def _is_finished(self, slug: str) -> bool:
        feature = self.index.feature(slug)
        return feature is not None and feature.status is FeatureStatus.FINISHED


def _was_typed_there(item: ReadmeItem) -> bool:
    return not item.id and not item.via


def _lead(entry: Entry) -> str:
    lead = "- "
    if entry.id:
        lead += f"[id:{entry.id}] "
    if entry.tag:
        lead += f"[{entry.tag}] "
    return lead


def _retirement_remark(retirement: Retirement) -> str:
    if retirement.cause is RetirementCause.ABANDONED:
        return "from an abandoned feature, not current"
    if not retirement.successor_id:
        return "retired"
    return f"retired by id:{retirement.successor_id}"


def _indented(body: str) -> str:
    """To follow a list item's first line."""
    lines = [f"\n  {line}" if line else "\n" for line in body.split("\n")]
    return "".join(lines).rstrip()


def _one_line(text: str) -> str:
    return " ".join(inert(text).split())


def _shown_start(text: str, limit: int) -> str:
    """All of `text` as it is shown, or more than `limit` characters of it, so that a cut is never missed."""
    start = inert(text[: limit + 1])
    if len(start) > limit or len(text) <= limit:
        return start
    return inert(text)
