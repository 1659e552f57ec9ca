"""Whether a plan needs the person's yes, and what they are shown. The hook, the server and the CLI all ask here."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall.changes import effects
from kb_recall.changes.effects import Effect, EffectKind, ImposedNote
from kb_recall.changes.plans import Plan
from kb_recall.index.database import Index
from kb_recall.safe_text import inert
from kb_recall.store import files
from kb_recall.store.project import Project

_REASONS = {
    EffectKind.REMOVES_TEXT: "removes or replaces text",
    EffectKind.CHANGES_STATUS: "changes a feature's status",
    EffectKind.PUBLISHES_PERSONAL_TEXT: "gives personal text to the team",
    EffectKind.MAKES_GUARD: "makes a note a guard, which stops a matching edit or command once",
    EffectKind.CHANGES_GUARD: "changes a guard",
    EffectKind.ENDS_GUARD: "disarms or retires a guard",
    EffectKind.MAKES_ALWAYS_ON: "makes a note always-on, in every context",
    EffectKind.CHANGES_ALWAYS_ON: "rewords an always-on note",
    EffectKind.ENDS_ALWAYS_ON: "switches off or retires an always-on note",
}


class Review(NamedTuple):
    plan: Plan
    effects: list[Effect]

    @property
    def needs_yes(self) -> bool:
        return bool(self.effects)

    @property
    def touches_text(self) -> bool:
        """Whether it needs a yes for more than what it does to guards and always-on notes."""
        return not all(effect.is_on_a_note for effect in self.effects)

    def reasons(self) -> str:
        """One sentence."""
        kinds = dict.fromkeys(effect.kind for effect in self.effects)
        return f"It {', and '.join(_REASONS[kind] for kind in kinds)}."

    def notes_at_stake(self) -> list[str]:
        paragraphs = ["\n".join(_lines_about_note(effect)) for effect in self.effects if effect.is_on_a_note]
        return [inert(paragraph) for paragraph in dict.fromkeys(paragraphs)]

    def details(self) -> str:
        return "\n".join([*self.notes_at_stake(), self.plan.diff()]).strip("\n")

    def token(self) -> str:
        """The same for the same change to the same text, whatever has happened elsewhere in the file."""
        changed = [line for edit in self.plan.edits for line in edit.diff() if line.startswith(("+", "-"))]
        described = "\n".join([*changed, *self.plan.diff_of_notes, self.reasons(), *self.notes_at_stake()])
        return hashlib.sha256(described.encode()).hexdigest()[:32]


def review_of(index: Index, plan: Plan) -> Review:
    return Review(plan, effects.of(index, plan))


def record_preview(project: Project, review: Review) -> None:
    files.write_bytes(_preview_path(project, review), b"", durable=False)


def take_preview(project: Project, review: Review) -> bool:
    """Whether this very change was previewed. A preview serves once."""
    with suppress(FileNotFoundError):
        os.unlink(_preview_path(project, review))
        return True
    return False


def _preview_path(project: Project, review: Review) -> str:
    return project.home.cache("previews", f"{project.name}-{review.token()}")


def _lines_about_note(effect: Effect) -> list[str]:
    lines = []
    if effect.before:
        label = "Was" if effect.after else "Ends"
        lines.append(f"{label}: [id:{effect.before.id}] {_with_triggers(effect.before)}")
    if effect.after:
        lines.append(f"Will be: {_with_triggers(effect.after)}")
        lines += effect.after.body.splitlines()
    return lines


def _with_triggers(note: ImposedNote) -> str:
    listed = [f"{name}: {', '.join(triggers)}" for name, triggers in note.triggers.as_stored().items() if triggers]
    if not listed:
        return note.title
    return f"{note.title} ({'; '.join(listed)})"
