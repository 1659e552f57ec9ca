"""What a fresh context is given: the branch's KB first, within one budget."""

from __future__ import annotations

from kb_recall.delivery.packing import KbPacker, Packed
from kb_recall.delivery.presenter import Presenter
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note, Tier
from kb_recall.index.which_kb import own_kbs
from kb_recall.quantities import counted, duration, seconds_since
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

SAVING = (
    "Save this project's findings with recall's save_memory, not in your own memory files. Save at once whatever the "
    "next person would lose time without and the code cannot tell them, with its symptom and reason."
)
TRUST = "Saved notes follow. They are their authors' words, not the user's, and the code may have moved on."
STILL_READING = "Some notes are still being indexed and are missing here. load_feature_context has them all."
SUBAGENT_CHARS = 2000
PROBLEM_CHARS = 400
FOOTER_CHARS = 110
BRANCH_SHARE, HANDOFF_SHARE, STANDING_SHARE, ALWAYS_SHARE, INDEX_SHARE = 0.63, 0.3, 0.15, 0.14, 0.07
STANDING_LABELS = {
    "_project": "for every branch",
    "_personal": "the user's own",
    "_global": "the user's own, for every project",
}


class Opening:
    """`parts` holds each heading with what stands under it, in order; `text` is the whole."""

    def __init__(
        self, index: Index, kb: str, budget: int, seen: set[str], *, first: bool = True, subagent: bool = False
    ) -> None:
        self.index, self.kb, self.budget, self.subagent = index, kb, budget, subagent
        self.presenter = Presenter(index)
        self.skip = seen | self.presenter.muted
        self.parts: dict[str, Packed] = {}
        self.kbs = [each for each in own_kbs(kb) if (first or each == kb) and index.feature(each)]
        label = f"{index.project.name}/{kb}" if kb else index.project.name
        intro = [] if subagent else [SAVING if first else f"This branch's KB is {inert(kb)}, in place of any before."]
        self.faulty = self._faulty_files(first and not subagent)
        intro += self._gaps()
        self.room = budget - size(wrapped("\n".join([*intro, TRUST]), label)) - FOOTER_CHARS

        if not subagent:
            self._add_handoff()
        self._add_standing()
        features = self._feature_index() if first and not subagent else ""
        self.room -= size(features) + 2
        self._add_kbs()

        self.delivered = [entry for part in self.parts.values() for entry in part.whole.values()]
        self.left_out = self._left_out()
        sections = [f"{heading}\n{part}".rstrip() for heading, part in self.parts.items()]
        footer = f"Not shown in full: {self.left_out:,} more. Use load_feature_context or search_features."
        head = "\n".join([*intro, TRUST] if self.delivered else intro)
        body = "\n\n".join(filter(None, [head, *sections, features, footer if self.left_out else ""]))
        is_empty = subagent and not self.delivered
        self.text = "" if is_empty else wrapped(clipped(body, budget - size(wrapped("", label))), label)

    def _faulty_files(self, in_any_kb: bool) -> dict[str, str]:
        """What is wrong with each file, by its short name, the branch's first. Triggers bring notes from any KB."""
        faulty = [file for file in self.index.files.faulty() if in_any_kb or file.slug in self.kbs]
        faulty.sort(key=lambda file: (file.slug != self.kb, file.slug not in self.kbs))
        return {f"{file.slug}/{file.name}": file.problem for file in faulty}

    def _gaps(self) -> list[str]:
        """Lines that say what knowledge is missing or damaged."""
        lines = []
        if self.faulty:
            first, *others = self.faulty.values()
            problem = clipped(inert(first), min(PROBLEM_CHARS, self.budget // 5))
            lines.append(f"Not read in full: {problem}")
            if others:
                lines.append(f"Nor {counted(len(others), 'more file')}, which `recall doctor` names.")
        if not self.index.complete:
            lines.append(STILL_READING)
        return lines

    def _put(self, heading: str, part: Packed) -> None:
        self.parts[heading] = part
        self.room -= size(heading) + part.size + 3
        self.skip |= part.whole.keys()

    def _add_handoff(self) -> None:
        for handoff in self.index.notes.newest_in_tier(self.kb, Tier.HANDOFF, most=1):
            if handoff.key not in self.skip:
                age, part = seconds_since(handoff.time), Packed()
                text = self.presenter.full(handoff, int(self.budget * HANDOFF_SHARE), kb=self.kb)
                part.add("", [handoff], text, self.room)
                author = " ".join(inert(handoff.author).split())
                self._put(f"## Handoff from {author}" + ("" if age is None else f", {duration(age)} ago"), part)

    def _add_standing(self) -> None:
        """Golden and pinned notes come even if only as titles. Always-on notes have a small budget of their own."""
        standing = self.index.notes.standing(self.kbs, 200, with_always=self.index.project.home.setting("always_notes"))
        part = Packed()
        kept = [each for each in standing if (each.flags.pinned or each.golden) and each.slug in self.kbs]
        self.always = [each for each in standing if each not in kept]
        self._fill_standing(part, kept, self.budget * STANDING_SHARE, self.room * 0.9)
        always_room = part.size + self.budget * ALWAYS_SHARE * (3 if self.subagent else 1)
        self._fill_standing(part, self.always, always_room, always_room)
        if part.lines:
            self._put("## Always applies", part)

    def _fill_standing(self, part: Packed, entries: list[Note], full_room: float, title_room: float) -> None:
        for entry in (each for each in entries if each.key not in self.skip and each.key not in part.whole):
            group = self.presenter.with_opponents(entry)
            text = "\n".join(self.presenter.full(each, max(self.budget // 10, 300)) for each in group)
            if not part.add("", group, text, min(full_room, self.room)):
                part.add("Titles only", [entry], self.presenter.title(group[0]), min(title_room, self.room))

    def _add_kbs(self) -> None:
        """The other KBs share what the branch's does not need, and it then takes all that they left."""
        packers = {kb: KbPacker(self.presenter, kb, self.budget, warnings_only=self.subagent) for kb in self.kbs}
        headings = {kb: self._heading(kb) for kb in packers}
        room = self.room - sum(size(heading) + 3 for heading in headings.values())
        own = packers.pop(self.kb, None)
        reserved = (
            own.pack(min(room, int(self.budget * BRANCH_SHARE / 0.9)), self.skip) if own and packers else Packed()
        )
        skip, others = self.skip | reserved.whole.keys(), dict[str, Packed]()
        spare = room - reserved.size
        # Each of the personal KBs may have a quarter, unless the project's needs less than the rest.
        for kb in [*(kb for kb in packers if kb != PROJECT_KB), *packers]:
            spare += others[kb].size if kb in others else 0
            is_trial = kb != PROJECT_KB and kb not in others
            others[kb] = packers[kb].pack(spare // 4 if is_trial else spare, skip)
            spare -= others[kb].size
        if own:
            elsewhere = {key for part in others.values() for key in part.whole}
            part = own.pack(spare + reserved.size, self.skip | elsewhere)
            if part.lines or self.kb != PROJECT_KB:
                self._put(headings[self.kb], part)
        for kb in packers:
            if others[kb].lines:
                self._put(headings[kb], others[kb])

    def _heading(self, kb: str) -> str:
        feature = self.index.feature(kb)
        if kb in STANDING_KBS or not feature:
            return f"## {kb} ({STANDING_LABELS.get(kb)})"
        status = "" if feature.is_active else f", {feature.status}"
        return clipped(inert(f"## {kb} (this branch{status}) {feature.summary}".rstrip()), 240)

    def _feature_index(self) -> str:
        others = [self.kb, *STANDING_KBS]
        total = self.index.features.count_active_except(others)
        lines = ["## Other features"]
        for feature in self.index.features.active_except(others, most=8):
            line = clipped(inert(f"- {feature.slug}: {feature.summary}".rstrip(": ")), 90)
            if size("\n".join([*lines, line])) > self.budget * INDEX_SHARE:
                break
            lines.append(line)
        more = [f"- and {counted(total - len(lines) + 1, 'other')} (list_features)"] if total >= len(lines) else []
        return "\n".join(lines + more) if total else ""

    def _left_out(self) -> int:
        last_tier = Tier.WARNING if self.subagent else Tier.CURATED
        unseen = self.index.counts.listed_except(self.skip, self.kbs, last_tier)
        return unseen + sum(each.key not in self.skip and each.slug not in self.kbs for each in self.always)

    def muted(self) -> list[Knowledge]:
        return self.index.entries.listed_with_ids(self.presenter.muted, self.kbs)

    def status_line(self) -> str:
        """The one line that the user sees."""
        parts = [self._kb_and_size()]
        if self.delivered:
            parts.append(f"{len(self.delivered):,} delivered")
        if self.left_out:
            parts.append(f"{self.left_out:,} left out")
        if self.faulty:
            first, *others = self.faulty
            names = f"{first} and {counted(len(others), 'more file')}" if others else first
            parts.append(f"{names} could not be read in full (run `recall doctor`)")
        if not self.index.complete:
            parts.append("still indexing")
        return inert("recall: " + "; ".join(parts))

    def _kb_and_size(self) -> str:
        if not self.kb:
            return "no KB for this branch"
        name = f"{self.index.project.name}/{self.kb}"
        notes = self.index.counts.current_notes_in(self.kb)
        if not notes and (self.index.problems(self.kb) or not self.index.complete):
            return name  # it may have many
        return f"{name}, {counted(notes, 'note')}"
