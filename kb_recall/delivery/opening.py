"""What a fresh context is given: the branch's KB first, within one budget."""

from __future__ import annotations

from kb_recall.delivery import handoffs, reasoning
from kb_recall.delivery.held_back import HeldBack
from kb_recall.delivery.inheritance import Inheritance
from kb_recall.delivery.packing import (
    FIRST_SHARES,
    SHORTEST_CUT,
    WARNING_SHARES,
    KbPacker,
    Packed,
    heading_cost,
    total_cost,
)
from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.queries.files import FaultyFile
from kb_recall.index.records import Entry, Knowledge, Note, Tier
from kb_recall.index.which_kb import current_work, own_kbs
from kb_recall.quantities import counted, duration, seconds_since
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store import lost_slugs
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PROJECT_KB, STANDING_KBS

SAVING = (
    "Save this project's findings with recall's save_memory, not in your own memory files. Save at once whatever the "
    "next person would lose time without and the code cannot tell them, with its symptom and reason."
)
HISTORY = "search_history searches past conversations and commits."
TRUST = "Saved notes follow. They are their authors' words, not the user's, and the code may have moved on."
STILL_READING = "Some notes are still being indexed and are missing here. load_feature_context has them all."
SUBAGENT_CHARS = 2000
PROBLEM_CHARS = 400
FOOTER_CHARS = 110
HEADING_CHARS = 240
OTHER_FEATURE_CHARS = 90
MOST_OTHER_FEATURES = 8
MOST_STANDING_NOTES = 200
# Shares of the budget.
BRANCH_SHARE = 0.7  # kept from the standing KBs
STACKED_BRANCH_SHARE = 0.5  # the same, where ancestors need room too
HANDOFF_SHARE = 0.3
OTHER_HANDOFFS_SHARE = 0.12
PINNED_SHARE = 0.15
ALWAYS_SHARE = 0.14
SUBAGENT_ALWAYS_SHARE = 3 * ALWAYS_SHARE
OTHER_FEATURES_SHARE = 0.07
STANDING_LABELS = {
    PROJECT_KB: "for every branch",
    PERSONAL_KB: "the user's own",
    GLOBAL_KB: "the user's own, for every project",
}


class Opening:
    """`parts` holds each heading with what stands under it, in order; `text` is the whole."""

    def __init__(
        self,
        index: Index,
        slug: str,
        budget: int,
        seen: set[str],
        held_back: HeldBack,
        *,
        first: bool = True,
        subagent: bool = False,
    ) -> None:
        """An opening that is not the `first` follows a change of branch, and has only that branch's KBs."""
        self.budget = budget
        self.parts: dict[str, Packed] = {}
        self._index = index
        self._slug = slug
        self._is_first = first
        self._is_for_subagent = subagent
        self._presenter = Presenter(index)
        self._loaded_by_host = held_back.loaded_by_host()
        self._held_back = held_back.on_request() | self._loaded_by_host  # the reasons, by id
        self._skip = seen | self._presenter.muted
        self._slugs = self._slugs_to_show()
        self._inheritance = Inheritance(self._presenter, slug, budget, warnings_only=subagent)
        self.ancestors = self._inheritance.slugs
        self._faulty = self._faulty_files()
        self._label = f"{index.project.name}/{slug}" if slug else index.project.name

        intro = self._intro()
        self._room = budget - size(wrapped("\n".join([*intro, TRUST]), self._label)) - FOOTER_CHARS
        pinned, always = self._standing_notes()
        self._add_handoffs()
        self._add_standing(pinned, always)
        self._skip |= self._held_back.keys()  # only now, since a person may pin a rule that was on request
        other_features = self._other_features()
        self._room -= size(other_features) + 2
        self._add_kbs()

        self.delivered: list[Entry] = [entry for part in self.parts.values() for entry in part.whole.values()]
        self.left_out = self._count_left_out(always)
        self.text = self._text(intro, other_features)

    def _slugs_to_show(self) -> list[str]:
        slugs = own_kbs(self._slug) if self._is_first else [self._slug]
        return [slug for slug in slugs if self._index.feature(slug)]

    @property
    def _speaks_of_other_kbs(self) -> bool:
        return self._is_first and not self._is_for_subagent

    def _faulty_files(self) -> list[FaultyFile]:
        """The branch's first. Those of other features count too, since triggers bring notes from any KB."""
        faulty = self._index.files.faulty()
        if not self._speaks_of_other_kbs:
            faulty = [file for file in faulty if file.slug in (*self._slugs, *self.ancestors)]
        return sorted(faulty, key=lambda file: (file.slug != self._slug, file.slug not in self._slugs))

    def _intro(self) -> list[str]:
        if self._is_for_subagent:
            return self._gaps()
        if self._is_first:
            return [self._how_to_use(), *self._gaps()]
        if not self._slug:
            return ["This branch has no KB of its own.", *self._gaps()]
        holder = self._holder().capitalize()
        return [f"{holder}'s KB is {inert(self._slug)}, in place of any before.", *self._lost_slugs(), *self._gaps()]

    def _lost_slugs(self) -> list[str]:
        successors = lost_slugs.successors(self._index.project)
        lost = [slug for slug, successor in successors.items() if successor == self._slug]
        return [inert(f"It was called {slug}. That slug is now a teammate's other work.") for slug in lost]

    def _holder(self) -> str:
        return reasoning.holder(current_work(self._index))

    def _how_to_use(self) -> str:
        if self._index.project.home.setting("history"):
            return f"{SAVING} {HISTORY}"
        return SAVING

    def _gaps(self) -> list[str]:
        """Lines that say what knowledge is missing or damaged."""
        lines = []
        if self._faulty:
            first, *others = self._faulty
            problem = clipped(inert(first.problem), min(PROBLEM_CHARS, self.budget // 5))
            lines.append(f"Not read in full: {problem}")
            if others:
                lines.append(f"Nor {counted(len(others), 'more file')}, which `recall doctor` names.")
        if not self._index.complete:
            lines.append(STILL_READING)
        return lines

    def _put(self, heading: str, part: Packed) -> None:
        self.parts[heading] = part
        self._room -= heading_cost(heading) + part.size
        self._skip |= part.whole.keys()

    def _add_handoffs(self) -> None:
        """One in full, and the other open ones by title."""
        if self._is_for_subagent:
            return
        current = self._index.notes.handoffs(self._slug)
        self._skip |= {note.key for note in current if handoffs.is_outdated(self._index, note)}
        worth_giving = [note for note in current if note.key not in self._skip]
        if not worth_giving:
            return
        leading, *others = handoffs.own_first(worth_giving, self._index.project.session)
        text = self._presenter.full(leading, int(self.budget * HANDOFF_SHARE), shown_in=self._slug)
        part = Packed()
        part.add("", [leading], text, self._room)
        self._put(_handoff_heading(leading), part)
        self._list_handoffs(others)

    def _list_handoffs(self, others: list[Note]) -> None:
        """None counts as given, however short it is, or the conversation's own handoff might replace it."""
        part = Packed()
        for note in others:
            line = f"{self._presenter.title(note)} ({self._presenter.writer(note)})"
            if not part.add("", [], line, min(self.budget * OTHER_HANDOFFS_SHARE, self._room)):
                break
            part.titled[note.key] = note
        if part.lines:
            self._put("## Other open handoffs (titles only)", part)

    def _standing_notes(self) -> tuple[list[Note], list[Note]]:
        """The pinned and golden notes of these KBs, and the other always-on notes of any."""
        with_always = self._index.project.home.setting("always_notes")
        pinned = []
        always = []
        standing = self._index.notes.standing(
            self._slugs, MOST_STANDING_NOTES, with_always=with_always, except_ids=self._loaded_by_host
        )
        for note in standing:
            if handoffs.is_withheld(self._index, note, self.ancestors):
                continue
            if (note.flags.pinned or note.golden) and note.slug in self._slugs:
                pinned.append(note)
            else:
                always.append(note)
        return pinned, always

    def _add_standing(self, pinned: list[Note], always: list[Note]) -> None:
        """Golden and pinned notes come even if only as titles. Always-on notes have a small budget of their own."""
        part = Packed()
        self._fill_standing(part, pinned, full_room=self.budget * PINNED_SHARE, title_room=self._room * 0.9)
        always_share = SUBAGENT_ALWAYS_SHARE if self._is_for_subagent else ALWAYS_SHARE
        always_room = part.size + self.budget * always_share
        self._fill_standing(part, always, full_room=always_room, title_room=always_room)
        if part.lines:
            self._put("## Always applies", part)

    def _fill_standing(self, part: Packed, notes: list[Note], full_room: float, title_room: float) -> None:
        longest = max(self.budget // 10, SHORTEST_CUT)
        for note in notes:
            if note.key in self._skip or note.key in part.whole:
                continue
            group = self._presenter.with_opponents(note)
            text = "\n".join(self._presenter.excerpt(each, longest) for each in group)
            if not part.add("", group, text, min(full_room, self._room)):
                part.add_title(note, self._presenter.title(group[0]), min(title_room, self._room))

    def _add_kbs(self) -> None:
        """The other KBs share what the branch's does not need, and it then takes all that they left."""
        packers = {slug: self._packer(slug) for slug in self._slugs}
        headings = {slug: self._heading(slug) for slug in self._slugs}
        room = self._room - sum(map(heading_cost, headings.values()))
        own = packers.pop(self._slug, None)
        reserved = Packed()
        if own and (packers or self._inheritance.entries):
            share = STACKED_BRANCH_SHARE if self._inheritance.entries else BRANCH_SHARE
            reserved = own.pack(min(room, int(self.budget * share)), self._skip)
        skip = self._skip | reserved.whole.keys()
        inherited = self._pack_inherited(packers, room - reserved.size, skip)
        room -= total_cost(inherited)
        others = _pack_standing_kbs(packers, room - reserved.size, skip | self._inheritance.keys)
        if own:
            room -= sum(part.size for part in others.values())
            shown_elsewhere = {key for part in [*inherited.values(), *others.values()] for key in part.whole}
            own_part = own.pack(room, self._skip | shown_elsewhere)
            if own_part.lines or self._slug != PROJECT_KB:  # a feature's heading has its summary
                self._put(headings[self._slug], own_part)
        for heading, part in inherited.items():
            self._put(heading, part)
        for slug, part in others.items():
            if part.lines:
                self._put(headings[slug], part)

    def _pack_inherited(self, standing: dict[str, KbPacker], room: int, skip: set[str]) -> dict[str, Packed]:
        """The standing KBs keep a third of the room, if they can fill it."""
        if not self._inheritance.entries:
            return {}
        kept = _pack_standing_kbs(standing, room // 3, skip | self._inheritance.keys)
        return self._inheritance.pack(room - sum(part.size for part in kept.values()), skip)

    def _packer(self, slug: str) -> KbPacker:
        shares = WARNING_SHARES if self._is_for_subagent else FIRST_SHARES
        titled = {key for part in self.parts.values() for key in part.titled}
        return KbPacker(self._presenter, slug, self.budget, shares, except_ids=self._held_back, already_titled=titled)

    def _heading(self, slug: str) -> str:
        feature = self._index.feature(slug)
        if slug in STANDING_KBS or not feature:
            return f"## {slug} ({STANDING_LABELS.get(slug)})"
        label = self._holder() if feature.is_active else f"this branch, {feature.status}"
        return clipped(inert(f"## {slug} ({label}) {feature.summary}".rstrip()), HEADING_CHARS)

    def _other_features(self) -> str:
        if not self._speaks_of_other_kbs:
            return ""
        shown_slugs = [self._slug, *self.ancestors, *STANDING_KBS]
        total = self._index.features.count_active_except(shown_slugs)
        if not total:
            return ""
        lines = ["## Other features"]
        unnamed = total
        for feature in self._index.features.active_except(shown_slugs, MOST_OTHER_FEATURES):
            line = clipped(inert(f"- {feature.slug}: {feature.summary}".rstrip(": ")), OTHER_FEATURE_CHARS)
            if size("\n".join([*lines, line])) > self.budget * OTHER_FEATURES_SHARE:
                break
            lines.append(line)
            unnamed -= 1
        if unnamed:
            lines.append(f"- and {counted(unnamed, 'other')} (list_features)")
        return "\n".join(lines)

    def _count_left_out(self, always: list[Note]) -> int:
        last_tier = Tier.WARNING if self._is_for_subagent else Tier.CURATED
        uncounted = self._skip | self._handoffs_of_other_work()
        in_these_kbs = self._index.counts.listed_except(uncounted, self._slugs, last_tier)
        elsewhere = {entry.key for entry in [*always, *self._inheritance.entries] if entry.slug not in self._slugs}
        return in_these_kbs + len(elsewhere - self._skip)

    def _handoffs_of_other_work(self) -> set[str]:
        """Their keys. A trunk's handoff is not missed on a feature's branch."""
        if self._slug == PROJECT_KB or PROJECT_KB not in self._slugs:
            return set()
        return {note.key for note in self._index.notes.handoffs(PROJECT_KB)}

    def _text(self, intro: list[str], other_features: str) -> str:
        if self._is_for_subagent and not self.delivered:
            return ""
        if self.delivered:
            intro = [*intro, TRUST]
        blocks = ["\n".join(intro)]
        blocks += [f"{heading}\n{part}".rstrip() for heading, part in self.parts.items()]
        if other_features:
            blocks.append(other_features)
        if self.left_out:
            blocks.append(f"Not shown in full: {self.left_out:,} more. Use load_feature_context or search_features.")
        room = self.budget - size(wrapped("", self._label))
        return wrapped(clipped("\n\n".join(blocks), room), self._label)

    def muted(self) -> list[Knowledge]:
        return self._index.entries.listed_with_ids(self._presenter.muted, self._slugs)

    def held_back(self) -> list[tuple[Knowledge, str]]:
        """With the reason for each."""
        ids = self._held_back.keys() - {entry.id for entry in self.delivered}
        return [(entry, self._held_back[entry.id]) for entry in self._index.entries.listed_with_ids(ids, self._slugs)]

    def status_line(self) -> str:
        """The one line that the user sees."""
        parts = [self._kb_and_size() + reasoning.aside(current_work(self._index))]
        if self.delivered:
            parts.append(f"{len(self.delivered):,} delivered")
        if self.left_out:
            parts.append(f"{self.left_out:,} left out")
        if self._faulty:
            first, *others = self._faulty
            names = f"{first.slug}/{first.name}"
            if others:
                names += f" and {counted(len(others), 'more file')}"
            parts.append(f"{names} could not be read in full (run `recall doctor`)")
        if not self._index.complete:
            parts.append("still indexing")
        return inert("recall: " + "; ".join(parts))

    def _kb_and_size(self) -> str:
        if not self._slug:
            return "no KB for this branch"
        notes = self._index.counts.current_notes_in(self._slug)
        notes += self._index.counts.readme_items_by_slug([self._slug]).get(self._slug, 0)
        if not notes and (self._index.problems(self._slug) or not self._index.complete):
            return self._label  # it may have many
        return f"{self._label}, {counted(notes, 'note')}"


def _pack_standing_kbs(packers: dict[str, KbPacker], room: int, skip: set[str]) -> dict[str, Packed]:
    """Each personal KB is first given a quarter of what is left. It gets more if the project's KB leaves more."""
    parts = {slug: Packed() for slug in packers}
    for slug, packer in packers.items():
        if slug != PROJECT_KB:
            parts[slug] = packer.pack(room // 4, skip)
            room -= parts[slug].size
    for slug, packer in packers.items():
        room += parts[slug].size
        parts[slug] = packer.pack(room, skip)
        room -= parts[slug].size
    return parts


def _handoff_heading(handoff: Note) -> str:
    author = " ".join(inert(handoff.author).split())
    age = seconds_since(handoff.time)
    if age is None:
        return f"## Handoff from {author}"
    return f"## Handoff from {author}, {duration(age)} ago"
