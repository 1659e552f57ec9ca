"""How the sources of an import differ from what earlier imports of them left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kb_recall.changes import already_saved
from kb_recall.changes.purged import Purged
from kb_recall.importers.earlier_notes import EarlierNote, EarlierNotes
from kb_recall.importers.incoming import Incoming
from kb_recall.importers.intake import Choices
from kb_recall.importers.pairing import Likeness, is_near_copy
from kb_recall.importers.places import Places, SourceFile
from kb_recall.importers.versions import Versions
from kb_recall.index.database import Index
from kb_recall.index.note_details import texts
from kb_recall.index.provenance import imported_id
from kb_recall.store.author import username
from kb_recall.store.project import PRIVATE_KBS


class NewText(NamedTuple):
    """Words that no note has. Several files of one import may have them."""

    copies: list[Incoming]
    predecessors: list[EarlierNote]  # what it rewords, or holds whole

    @property
    def first(self) -> Incoming:
        return self.copies[0]


class SameText(NamedTuple):
    """Words that a current note has. Their file, their reach or their status may have changed."""

    copies: list[Incoming]  # first is that of the note's own source, if that still has them
    earlier: EarlierNote


class Comparison:
    """It leaves out each source of which the KB has followed a later version than this checkout has."""

    def __init__(self, index: Index, places: Places, incoming: list[Incoming], choices: Choices) -> None:
        self.new: list[NewText] = []
        self.same: list[SameText] = []
        self.deleted: list[EarlierNote] = []  # their words are gone, with nothing like them in their place
        self.behind: set[SourceFile] = set()
        self.known = 0
        self.purged = 0
        self._index = index
        self._places = places
        self._choices = choices
        self._incoming = incoming
        self._user = username(index.project)
        self._purged = Purged.ever_in(index)
        self._purging_slugs = index.amendments.purging_slugs()
        self._used_ids = index.entries.ids()
        # Retired notes count as known, so that importing again does not bring back what a person retired.
        self._stored = index.entries.digests_with_slugs()
        self._shared_digests = {digest for digest, slug in self._stored if slug not in PRIVATE_KBS}
        self._digests = {each.digest for each in incoming}
        self._slugs: dict[SourceFile, set[str]] = defaultdict(set)
        for each in incoming:
            self._slugs[each.source].add(each.slug)
        self.earlier = EarlierNotes(index, places)
        self._sources = {*places.read.values(), *filter(self._has_been_removed, self.earlier.by_source)}
        gone_copies = {copy for copy in self._known_copies() if places.is_gone(copy) and places.was_asked_for(copy)}
        self.versions = Versions(places, self._sources | gone_copies, self.earlier.imprints, self._user)
        self._deleted_copies = set(filter(self.versions.was_ever_committed, gone_copies))
        for copies in _grouped_by_words(incoming):
            self._compare(copies)
        self._pair(list(self._missing()))

    def _has_been_removed(self, source: SourceFile) -> bool:
        """From what was asked for. One whose words have turned up there has been renamed, wherever it was."""
        if not self._places.is_gone(source):
            return False
        return self._places.was_asked_for(source) or any(map(self._has_moved_here, self.earlier.by_source[source]))

    def _has_moved_here(self, earlier: EarlierNote) -> bool:
        if earlier.provenance.digest in self._digests:
            return True
        return not earlier.was_retired_by_import and self._likeness_of_new_files.closest_to(earlier.text) is not None

    @cached_property
    def _likeness_of_new_files(self) -> Likeness:
        return Likeness([each.item.text for each in self._incoming if not self.earlier.by_source.get(each.source)])

    def _known_copies(self) -> Iterator[SourceFile]:
        for source, notes in self.earlier.by_source.items():
            for earlier in notes:
                yield from (SourceFile(name, source.root) for name in texts(earlier.stored.get("also_in")))

    def may_change(self, source: SourceFile) -> bool:
        """Ask only where something would change, since a refusal is reported."""
        if not self._choices.restore and (source in self.behind or self.versions.is_behind(source)):
            self.behind.add(source)
        return source not in self.behind

    def is_same_version(self, earlier: EarlierNote) -> bool:
        return bool(earlier.provenance.blob) and earlier.provenance.blob == self.versions.blob(earlier.source)

    def other_files_with(self, same: SameText, source: SourceFile) -> list[str]:
        """The names, besides `source`, of those known to have a note's words: from now, or from earlier imports."""
        known = texts(same.earlier.stored.get("also_in"))
        unread = [name for name in known if self.is_unread(SourceFile(name, source.root))]
        return sorted({*unread, *names_beside(source, same.copies, same.earlier.note.slug)} - {source.name})

    def is_unread(self, source: SourceFile) -> bool:
        """Whether it may still say what it did, for all that this import knows."""
        return source not in self._sources and source not in self._deleted_copies

    def is_followed(self, earlier: EarlierNote) -> bool:
        """Whether this import speaks for the note: it has its source, and is for a KB such as the note's."""
        if earlier.source not in self._sources:
            return False
        is_of_release_1 = not earlier.provenance.round
        seems_deleted = not earlier.source.root and self._places.is_gone(earlier.source)
        if is_of_release_1 and seems_deleted and not self.versions.was_ever_committed(earlier.source):
            return False  # it may be of another branch, or a file of that name outside the project
        slug = earlier.note.slug
        slugs = self._slugs[earlier.source]
        if slug in slugs:
            return True
        if slug in PRIVATE_KBS:
            return not is_of_release_1 or not slugs
        if self._choices.slug:
            return slug == self._choices.slug
        if slugs and slugs.issubset(PRIVATE_KBS):
            return self._is_the_file_that_was_shared(earlier)
        return True

    def _is_the_file_that_was_shared(self, earlier: EarlierNote) -> bool:
        """Of a source that is private now. It may be a local change to the team's file, or merely have its name."""
        if self.versions.is_committed(earlier.source):
            return False
        if earlier.provenance.base:
            return self.versions.was_ever_committed(earlier.source)
        return bool(earlier.provenance.round) and earlier.note.author == self._user

    def _compare(self, copies: list[Incoming]) -> None:
        first = copies[0]
        holders = [each for each in self.earlier.by_digest[first.digest] if self._serves(each.note.slug, first)]
        current = [each for each in holders if not each.is_retired]
        if self._was_purged(first):
            self.purged += len(copies)
        elif current:
            self.known += len(copies)
            self.same += [SameText(_own_first(copies, each.source), each) for each in current]
        elif self._is_stored(first) and not self._has_come_back(first, holders):
            self.known += len(copies)
        elif copies := [each for each in copies if self.may_change(each.source)]:
            self.known += len(copies) - 1
            self.new.append(NewText(copies, []))

    def _serves(self, slug: str, incoming: Incoming) -> bool:
        """A note in any shared KB does, unless the person has chosen where it should be."""
        return slug == incoming.slug or (not self._choices.slug and slug not in PRIVATE_KBS)

    def _is_stored(self, incoming: Incoming) -> bool:
        """By its id too, since a person may have reworded the note."""
        if (incoming.digest, incoming.slug) in self._stored:
            return True
        if imported_id(incoming.digest, incoming.slug) in self._used_ids:
            return True
        return not self._choices.slug and incoming.digest in self._shared_digests

    def _has_come_back(self, incoming: Incoming, holders: list[EarlierNote]) -> bool:
        """Words that an import retired, and that the source has again."""
        if incoming.item.is_retired or not holders or not all(each.was_retired_by_import for each in holders):
            return False
        return not self._index.notes.current_with_digest(incoming.digest, incoming.slug)  # as a person may have saved

    def _was_purged(self, incoming: Incoming) -> bool:
        for slug in self._purging_slugs:
            if any(each in self._purged.ids for each in self._ids_for(incoming.digest, slug)):
                return True
        if not self._purged.digests:
            return False
        # A source may have it as we once showed it, or with the heading that it stood under before its title.
        as_saved = already_saved.as_saved(incoming.item.text)
        return self._purged.covers_text(as_saved) or incoming.digest in self._purged.digests

    def _ids_for(self, digest: str, slug: str) -> list[str]:
        """Those that these words have had, and then the next."""
        ids = [imported_id(digest, slug)]
        while ids[-1] in self._used_ids:
            ids.append(imported_id(digest, slug, returns=len(ids)))
        return ids

    def new_id(self, digest: str, slug: str) -> str:
        note_id = self._ids_for(digest, slug)[-1]
        self._used_ids.add(note_id)
        return note_id

    def _missing(self) -> Iterator[EarlierNote]:
        """The notes whose words no source has now. Those that a person retired still say what not to bring back."""
        for source in sorted(self._sources):
            for earlier in self.earlier.by_source[source]:
                is_missing = earlier.provenance.digest not in self._digests and not earlier.was_retired_by_import
                if is_missing and self.is_followed(earlier) and (earlier.is_retired or self.may_change(source)):
                    yield earlier

    def _pair(self, missing: list[EarlierNote]) -> None:
        """A note's successor is sought in its own file or, if that is gone, in the files that are new."""
        new_by_source = defaultdict(list)
        for new in self.new:
            for source in {each.source for each in new.copies}:
                new_by_source[source].append(new)
        missing_by_source = defaultdict(list)
        homeless = []
        for earlier in missing:
            if self._places.was_read(earlier.source):
                missing_by_source[earlier.source].append(earlier)
            else:
                homeless.append(earlier)
        for source, notes in missing_by_source.items():
            self._pair_among(notes, new_by_source[source])
        if homeless:
            self._pair_among(homeless, [new for new in self.new if not self.earlier.by_source[new.first.source]])

    def _pair_among(self, missing: list[EarlierNote], candidates: list[NewText]) -> None:
        copies = [(each, new) for new in candidates for each in new.copies]
        by_record = {(each.source, each.record): new for each, new in copies if each.record}
        whole_files = {each.source: new for each, new in copies if each.is_a_whole_file}
        likeness = Likeness([new.first.item.text for new in candidates])
        for earlier in missing:
            same_record = by_record.get((earlier.source, earlier.provenance.record)) or whole_files.get(earlier.source)
            if same_record:
                same_record.predecessors.append(earlier)
                continue
            closest = likeness.closest_to(earlier.text)
            if closest is not None and _can_succeed(candidates[closest], earlier):
                candidates[closest].predecessors.append(earlier)
            elif not earlier.is_retired:
                self.deleted.append(earlier)


def _can_succeed(new: NewText, earlier: EarlierNote) -> bool:
    """What a person retired keeps out only its own record, renamed. An entry that is worded anew is a new claim."""
    if not earlier.is_retired:
        return True
    is_renamed_file = bool(earlier.provenance.record) and new.first.is_a_whole_file
    return is_renamed_file and is_near_copy(earlier.text, new.first.item.text)


def _grouped_by_words(incoming: list[Incoming]) -> Iterator[list[Incoming]]:
    """Where the source has retired some words and has taken them up again, only the latter count."""
    groups = defaultdict(list)
    for each in incoming:
        groups[each.digest, each.slug].append(each)
    for copies in groups.values():
        yield [each for each in copies if not each.item.is_retired] or copies


def names_beside(source: SourceFile, copies: list[Incoming], slug: str) -> list[str]:
    """A shared note never names a private file."""
    beside = [each for each in copies if each.source.root == source.root and each.source != source]
    return sorted({each.source.name for each in beside if each.slug == slug or each.slug not in PRIVATE_KBS})


def _own_first(copies: list[Incoming], source: SourceFile) -> list[Incoming]:
    return sorted(copies, key=lambda each: each.source != source)
