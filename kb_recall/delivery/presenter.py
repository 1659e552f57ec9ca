"""How an entry reads to a model."""

from __future__ import annotations

from kb_recall.index.database import Index
from kb_recall.index.records import ABANDONED, FORGOTTEN, Entry, Knowledge, Note, ReadmeItem
from kb_recall.safe_text import CUT_MARK, clipped, inert, size
from kb_recall.store import marks

MIN_TITLE_CHARS, TITLE_CHARS = 20, 140
WHOLE = 10**12  # as a limit


class Presenter:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.muted = marks.read(index.project.home, "muted")
        self._opposed = index.links.opponents()

    def worded(self, entry: Entry) -> Entry:
        return self.worded_note(entry) if isinstance(entry, Note) else entry

    def worded_note(self, note: Note) -> Knowledge:
        """A promoted note as its README words it, since people correct it there. A note in two versions, as both."""
        if item := self.index.items.at(note.item_row):
            return item._replace(slug=note.slug)
        if note.rival_row:
            from kb_recall.store.note import NoteText, as_conflict

            versions = self.index.notes.at([note.row, note.rival_row])
            both = as_conflict([NoteText(each.tag, each.title, each.body) for each in versions])
            return note._replace(title=both.title, body=both.body, rival_row=None)
        return note

    def with_opponents(self, entry: Entry) -> list[Entry]:
        """The entry, then the notes that contradict it: one without the others would mislead."""
        rows = [row for row, note_id in self._opposed.get(entry.id, []) if note_id not in self.muted]
        return [self.worded(each) for each in (entry, *self.index.entries.at(rows[:3]))]

    def full(self, entry: Entry, limit: int, *, kb: str = "") -> str:
        """The entry in at most `limit` characters. Its KB is named unless it is `kb`, the one being shown."""
        if isinstance(entry, ReadmeItem) and not entry.id and entry.slug == kb and not entry.via:
            return clipped(_shown_start(entry.source, limit), limit, CUT_MARK)
        lead = self._lead(entry)
        title = _shown_start(entry.title, limit)
        byline = self._byline(entry, kb)
        lines = _shown_start(entry.body, limit).split("\n")
        body = "".join(f"\n  {line}" if line else "\n" for line in lines).rstrip()
        text = f"{lead}{title}{byline}{body}"
        title_room = max(limit - size(lead + byline + CUT_MARK), MIN_TITLE_CHARS)
        if size(text) > limit and size(title) > title_room:
            text = f"{lead}{clipped(title, title_room)}{byline}{CUT_MARK}"
        return clipped(text, limit, CUT_MARK)

    def title(self, entry: Entry) -> str:
        remarks = "".join(f" ({remark})" for remark in self.remarks(entry))
        return self._lead(entry) + clipped(_shown_start(entry.title, TITLE_CHARS), TITLE_CHARS) + remarks

    def remarks(self, entry: Entry) -> list[str]:
        remarks = []
        if entry.golden:
            remarks.append("golden")
        if entry.flags.pinned:
            remarks.append("pinned")
        if entry.retired:
            known = {ABANDONED: "from an abandoned feature, not current", FORGOTTEN: "retired"}
            remarks.append(known.get(entry.retired, f"retired by id:{entry.retired}"))
        if isinstance(entry, Note) and entry.rival_row:
            remarks.append("conflicts with another version that has this id")
        if entry.stale:
            remarks.append(f"may be stale: {clipped(inert(entry.stale), 120)}")
        return remarks + [f"contradicts id:{note_id}" for _, note_id in self._opposed.get(entry.id, [])[:3]]

    def _lead(self, entry: Entry) -> str:
        return "- " + (f"[id:{entry.id}] " if entry.id else "") + (f"[{entry.tag}] " if entry.tag else "")

    def writer(self, entry: Entry) -> str:
        if not entry.author and not isinstance(entry, Note):
            return f"README {entry.section}"
        return _one_line(f"{entry.author}, {entry.date}" if entry.date else entry.author)

    def _byline(self, entry: Entry, kb: str) -> str:
        facts = self.writer(entry)
        if isinstance(entry, ReadmeItem) and entry.via:
            origin = entry.via.partition(":")[2]
            facts = f"from {origin}, {facts}"
        elif entry.slug != kb:
            facts = f"{entry.slug}, {facts}"
        return f" ({'; '.join([_one_line(facts), *self.remarks(entry)])})"


def _one_line(text: str) -> str:
    return " ".join(inert(text).split())


def _shown_start(text: str, limit: int) -> str:
    """All of `text` as it is shown, or more than `limit` characters of it, so that a cut is never missed."""
    start = inert(text[: limit + 1])
    return start if len(start) > limit or len(text) <= limit else inert(text)
