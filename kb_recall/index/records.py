"""What the index gives out: notes, README items, features and their summaries."""

import json
from enum import IntEnum, StrEnum
from typing import Any, Final, NamedTuple

from kb_recall.index.note_details import Flags, NoteDetails, StoredDetails, Triggers

STARTING_CONFIDENCE = 50  # in hundredths, as every confidence is
MAX_AUTHOR_CHARS = 80


class Tier(IntEnum):
    """Where an entry stands in an opening. Curated entries are a README's."""

    CURATED_WARNING = 0
    WARNING = 1
    HANDOFF = 2
    OVERVIEW = 3
    NOTE = 4
    CURATED = 5
    SUMMARY = 6


class FeatureStatus(StrEnum):
    ACTIVE = "active"
    FINISHED = "finished"
    ABANDONED = "abandoned"


class MatchKind(StrEnum):
    """Why an entry is called for."""

    FILE = "file"
    FILE_GLOB = "file glob"
    MOVED_FILE = "moved file"  # where a trigger's file has gone
    KEY_FILE = "key file"  # listed in a README's key files
    KEY_FILE_GLOB = "key file glob"
    MENTION = "mention"  # a path in the entry's text
    COMMAND = "command"
    KEYWORD = "keyword"
    # These are no triggers.
    FEATURE = "feature"  # a prompt names its branch or ticket
    WORDING = "wording"
    FAILURE = "failure"  # it is about a test, a place or a message in a failure's output
    ARRIVAL = "arrival"
    CONTRADICTION = "contradiction"

    @property
    def is_glob(self) -> bool:
        return self in (MatchKind.FILE_GLOB, MatchKind.KEY_FILE_GLOB)

    @property
    def is_key_file(self) -> bool:
        return self in (MatchKind.KEY_FILE, MatchKind.KEY_FILE_GLOB)


class RetirementCause(StrEnum):
    REPLACED = "replaced"  # superseded by, resolved by or merged into another note
    FORGOTTEN = "forgotten"
    GONE_FROM_SOURCE = "source"  # an import found it deleted or retired there
    ABANDONED = "abandoned"  # with its feature, and current again if that is reopened


class Retirement(NamedTuple):
    cause: RetirementCause
    successor_id: str = ""  # of the note that replaced it

    def __str__(self) -> str:
        """As the index stores it and `--json` gives it."""
        return self.successor_id or self.cause.value


FORGOTTEN = Retirement(RetirementCause.FORGOTTEN)
GONE_FROM_SOURCE = Retirement(RetirementCause.GONE_FROM_SOURCE)
ABANDONED = Retirement(RetirementCause.ABANDONED)


class Note(NamedTuple):
    """A note in a journal, as amendments and links have left it."""

    row: int
    slug: str
    file: str
    id: str
    tag: str
    title: str
    body: str
    digest: str
    tier: Tier
    author: str
    date: str
    time: str
    retired: Retirement | None
    confidence: int
    golden: bool
    flags: Flags
    stale: str  # what has become of its code, if anything
    item_row: int | None  # the README item that it was promoted to
    rival_row: int | None  # another version of it, as a merge by hand or by lines may leave
    details_json: str

    @property
    def key(self) -> str:
        """What counts as the same thing when delivering."""
        return self.id

    @property
    def details(self) -> NoteDetails:
        """Parsed on each use. Most readers never ask."""
        return NoteDetails.of(self.stored_details)

    @property
    def stored_details(self) -> StoredDetails:
        details: StoredDetails = json.loads(self.details_json)
        return details

    @property
    def writers(self) -> str:
        """Its author, and whoever else has reworded it."""
        if '"edited_by"' not in self.details_json:  # few have it, and parsing is slow
            return self.author
        editor = self.details.editor[:MAX_AUTHOR_CHARS]
        if editor.casefold() in ("", self.author.casefold()):
            return self.author
        return f"{self.author}, edited by {editor}"

    @property
    def is_left_behind(self) -> bool:
        """It is a copy in a KB that the note has been moved out of, until a sync takes it away."""
        return self.retired is not None and self.retired.successor_id == self.id

    @property
    def triggers(self) -> Triggers:
        return self.details.triggers

    def lacking(self, stored: StoredDetails) -> dict[str, Any]:
        """The triggers and flags among `stored` that this note does not have, as a journal stores them."""
        lacking: dict[str, Any] = {}
        own_triggers = self.triggers.as_stored()
        for name, offered in Triggers.of(stored).as_stored().items():
            if new := [trigger for trigger in offered if trigger not in own_triggers[name]]:
                lacking[name] = new
        own_flags = self.flags.as_stored()
        for name, is_offered in Flags.of(stored).as_stored().items():
            if is_offered and not own_flags[name]:
                lacking[name] = True
        return lacking


class ReadmeItem(NamedTuple):
    """A bullet, paragraph or block of a README."""

    row: int
    slug: str
    section: str
    source: str  # as the README has it
    tag: str
    title: str
    body: str
    digest: str
    tier: Tier
    via: str  # how it came from another KB: `feature:SLUG` or `finished:SLUG`
    # A promoted item shares the rest with its note. One that a person typed has no id, author or date.
    id: str
    note_row: int | None
    author: str
    date: str
    time: str
    retired: Retirement | None
    confidence: int
    golden: bool
    flags: Flags
    stale: str

    @property
    def key(self) -> str:
        return self.id or self.digest


class _SummaryText(NamedTuple):
    row: int
    slug: str
    title: str  # the feature's name and summary
    body: str  # its slug and tickets
    digest: str


class FeatureSummary(_SummaryText):
    """What lets a search find a feature itself. It is ranked and shown as a typed README item would be."""

    __slots__ = ()
    section: Final = "summary"
    tier: Final = Tier.SUMMARY
    id: Final = ""
    tag: Final = ""
    author: Final = ""
    date: Final = ""
    time: Final = ""
    retired: Final = None
    confidence: Final = STARTING_CONFIDENCE
    golden: Final = False
    flags: Final = Flags()
    stale: Final = ""

    @property
    def key(self) -> str:
        return self.digest


Knowledge = Note | ReadmeItem  # what a KB holds
Entry = Note | ReadmeItem | FeatureSummary  # what search finds and delivery shows


class Feature(NamedTuple):
    """A KB's front matter. The standing KBs have one too."""

    slug: str
    name: str
    summary: str
    status: FeatureStatus
    branches: tuple[str, ...]
    tickets: tuple[str, ...]
    guessed_tickets: tuple[str, ...]  # those of them that release 1.0 may have taken from a branch's name
    has_branch_list: bool  # even an empty one, which a README that was typed by hand may lack
    activity: str  # the time of its newest note
    conflicts: int  # rewrites of which its README holds both versions
    parent: str  # the slug of the feature that it was cut from, if any
    moved_to: str  # the slug of the KB that it was folded into, if any

    @property
    def is_active(self) -> bool:
        return self.status is FeatureStatus.ACTIVE
