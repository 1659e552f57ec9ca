"""What the index takes from a journal's notes and from a README."""

from typing import NamedTuple

from kb_recall.index.note_details import StoredDetails
from kb_recall.index.records import MAX_AUTHOR_CHARS, FeatureStatus, FeatureSummary, Tier
from kb_recall.store import journal, readme, tickets
from kb_recall.store.landing import Landing
from kb_recall.store.note import NoteText

_TIERS_BY_TAG = {"gotcha": Tier.WARNING, "constraint": Tier.WARNING, "rule": Tier.WARNING, "handoff": Tier.HANDOFF}
_TIERS_BY_SECTION = {
    "critical_warnings": Tier.CURATED_WARNING,
    "business_rules": Tier.CURATED_WARNING,
    "overview": Tier.OVERVIEW,
}
_WORDS_FOR_FINISHED = ("finished", "done", "merged", "closed", "complete", "completed", "shipped")
_BARE_BULLETS = ("-", "*", "+")


class Piece(NamedTuple):
    """A note, a README item or a feature's summary, ready to be a row."""

    text: NoteText
    tier: Tier
    id: str = ""
    # Of a README.
    section: str = ""
    source: str = ""
    via: str = ""
    # Of a note.
    author: str = ""
    date: str = ""
    time: str = ""
    note_details: StoredDetails | None = None
    problem: str = ""

    @property
    def details(self) -> StoredDetails:
        if self.via:
            return {"via": self.via}
        return self.note_details or {}


class FeatureRow(NamedTuple):
    slug: str
    name: str
    summary: str
    status: FeatureStatus
    branches: str  # one a line, as are tickets
    tickets: str
    guessed_tickets: str
    has_branch_list: bool
    conflicts: int
    parent: str
    merged_as: str  # commits, one a line, as are pull requests
    pull_requests: str
    moved_to: str


def author_of(record: journal.Record, journal_name: str) -> str:
    return str(record.details.get("by") or journal.author_of(journal_name))[:MAX_AUTHOR_CHARS]


def of_note(note: journal.NoteRecord, author: str) -> Piece:
    return Piece(
        text=note.text,
        tier=_TIERS_BY_TAG.get(note.text.tag, Tier.NOTE),
        id=note.id,
        author=author,
        date=note.date,
        time=note.time,
        note_details=note.details,
        problem=note.problem,
    )


def of_readme(document: readme.Readme, slug: str) -> list[Piece]:
    """In the README's order. A feature's begin with its summary."""
    found = []
    if not slug.startswith("_") and not _moved_to(document):
        found.append(_summary(document, slug))
    for section in document.sections:
        for item in readme.whole_items(document, section):
            if item.text and item.text.strip() not in _BARE_BULLETS:
                found.append(_of_item(item, section.key or "overview"))
    return found


def _of_item(item: readme.Item, section: str) -> Piece:
    return Piece(
        text=item.note._replace(links=()),  # only a note can retire another
        tier=_TIERS_BY_SECTION.get(section, Tier.CURATED),
        id=item.origin,
        section=section,
        source=item.text,
        via=item.via,
    )


def _summary(document: readme.Readme, slug: str) -> Piece:
    title = _name(document, slug)
    if summary := _one_line(document.matter.text("summary")):
        title += f": {summary}"
    body = " ".join([slug, *_listed(document, "tickets", "ticket")])
    if landing := Landing.recorded_in(document.matter).in_words():
        body += f" ({landing})"
    return Piece(NoteText("", title, body), Tier.SUMMARY, section=FeatureSummary.section, source=title)


def feature_row(document: readme.Readme, text: str, slug: str) -> FeatureRow:
    landing = Landing.recorded_in(document.matter)
    return FeatureRow(
        slug=slug,
        name=_name(document, slug),
        summary=_one_line(document.matter.text("summary")),
        status=_status(document),
        branches="\n".join(_listed(document, "branches", "branch")),
        tickets="\n".join(_listed(document, "tickets", "ticket")),
        guessed_tickets="\n".join(_guessed_tickets(document)),
        has_branch_list="branches" in document.matter.fields,
        conflicts=text.count(readme.CONFLICT_MARK),
        parent=_one_line(document.matter.text("parent")),
        merged_as="\n".join(landing.commits),
        pull_requests="\n".join(landing.pull_requests),
        moved_to=_moved_to(document),
    )


def _moved_to(document: readme.Readme) -> str:
    """A feature that release 1.0 has reopened is in use again."""
    if _status(document) is FeatureStatus.ACTIVE:
        return ""
    return next(iter(document.matter.items("moved_to")), "")


def _guessed_tickets(document: readme.Readme) -> list[str]:
    doubtful = tickets.looking_guessed(document.matter.items("tickets"), document.matter.items("branches"))
    return [ticket for ticket in doubtful if ticket not in document.matter.items(tickets.GIVEN)]


def _name(document: readme.Readme, slug: str) -> str:
    return _one_line(document.matter.text("name") or document.title or slug)


def _status(document: readme.Readme) -> FeatureStatus:
    status = document.matter.text("status").lower().partition(" #")[0].strip()
    if status == FeatureStatus.ABANDONED:
        return FeatureStatus.ABANDONED
    if status in _WORDS_FOR_FINISHED:
        return FeatureStatus.FINISHED
    return FeatureStatus.ACTIVE


def _listed(document: readme.Readme, plural: str, singular: str) -> list[str]:
    return [_one_line(item) for item in document.matter.items(plural) or document.matter.items(singular)]


def _one_line(text: str) -> str:
    return " ".join(text.split())
