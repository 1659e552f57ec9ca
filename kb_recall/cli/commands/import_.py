"""`recall import`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.changes import after_purge, applying
from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.importers import export_json, git_dates, reading, secret_lines
from kb_recall.importers.importing import ItemIntake
from kb_recall.importers.intake import A_PREFERENCE, Choices, Intake
from kb_recall.importers.origin import Audience
from kb_recall.importers.own_export import ExportIntake
from kb_recall.index.database import Index
from kb_recall.index.note_details import Flags, Triggers
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert
from kb_recall.store.journal import NoteRecord
from kb_recall.store.project import PRIVATE_KBS

PREVIEWED_NOTES = 5
PREVIEWED_KBS = 20
PREVIEWED_WARNINGS = 20


def run(
    path: Annotated[str, typer.Argument(help="A file or a folder. By default, the project's root.")] = "",
    feature: Annotated[str, typer.Option("--feature", "-f", metavar="SLUG", help="Put the notes in this KB.")] = "",
    share: Annotated[bool, typer.Option("--share", help="Give the team private and ignored sources too.")] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Let an older export or checkout undo what is newer.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Import another tool's memories, rules or lessons, or an export of ours."""
    index = terminal.open_index()
    intake = _intake_of(index, os.path.expanduser(path) or index.project.root, Choices(feature, share, restore))
    plan = intake.plan()
    terminal.say("\n".join(_preview(intake)), err=as_json)
    for edit in intake.readmes.values():
        if edit.file.text:
            terminal.print_diff(inert("\n".join(edit.diff())), err=as_json)
    if plan.diff_of_notes:
        terminal.print_diff(inert("\n".join(plan.diff_of_notes)), err=as_json)
    added = {slug: len(intake.notes(slug)) for slug in intake.records}
    how_many = counted(sum(added.values()), "note")
    if not plan.is_empty:
        terminal.agree("Make these changes?" if plan.diff_of_notes else "Import them?", yes)
        with terminal.progress() as report_step:
            report_step(f"Saving and indexing {how_many}")
            applying.apply(index, plan)
            after_purge.remove_purged_copies(index)  # an export may have brought a purge
    if as_json:
        terminal.print_json(_as_json(intake, added))
    elif plan.is_empty:
        terminal.say("Nothing new to import.")
    else:
        terminal.say(_receipt(intake, how_many))


def _receipt(intake: Intake, how_many: str) -> str:
    receipt = f"Imported {how_many}."
    if intake.retired:
        receipt += f" Retired {intake.retired:,}."
    if intake.updated:
        receipt += f" Updated {intake.updated:,}."
    return f"{receipt} `recall undo` takes this back."


def _intake_of(index: Index, path: str, choices: Choices) -> Intake:
    with terminal.progress() as report_step:
        report_step("Reading")
        if export_json.is_export(path):
            return ExportIntake(index, path, choices)
        try:
            found = reading.read(path, audience=Audience(index.project, takes_outside_files=bool(choices.slug)))
        except reading.NothingToReadError as refusal:
            intake = ItemIntake(index, path, refusal.found, choices)
            if intake.is_empty and not intake.behind and not intake.kept:
                raise
            return intake
        report_step(f"Checking {counted(len(found.items), 'item')}")
        found = found._replace(items=git_dates.dated(found.items, found.paths, index.project.root))
        intake = ItemIntake(index, path, found, choices)
        intake.skipped = secret_lines.pointed_out(intake.skipped, found, index.project.home)
        return intake


def _as_json(intake: Intake, added: dict[str, int]) -> dict[str, object]:
    return {
        "added": sum(added.values()),
        "features": added,
        "known": intake.known,
        "retired": intake.retired,
        "updated": intake.updated,
        "kept": [note.id for note in intake.kept],
        "behind": intake.behind,
        "skipped": [each._asdict() for each in intake.skipped] + [each._asdict() for each in intake.scaffolding],
        "scaffolding": len(intake.scaffolding),
        "warnings": [each._asdict() for each in intake.warnings],
    }


def _preview(intake: Intake) -> list[str]:
    lines = [f"Read as: {', '.join(intake.formats) or 'nothing known'}."]
    with_notes = [slug for slug in intake.records if intake.notes(slug)]
    slugs = list(dict.fromkeys([*with_notes, *intake.readmes]))
    for slug in slugs[:PREVIEWED_KBS]:
        lines += _preview_of_kb(intake, slug)
    if len(slugs) > PREVIEWED_KBS:
        lines.append(f"And to {len(slugs) - PREVIEWED_KBS:,} more KBs.")
    return [*lines, *_what_stays_private(intake), *_what_becomes_of_earlier_notes(intake), *_what_is_left_out(intake)]


def _preview_of_kb(intake: Intake, slug: str) -> list[str]:
    notes = intake.notes(slug)
    facts = [counted(len(notes), "note"), *_reach_of(notes)]
    if slug in intake.readmes:
        facts.append("README")
    audience = "only yours" if slug in PRIVATE_KBS else "the team's"
    lines = [f"To {slug or 'a new KB for this branch'} ({audience}): {', '.join(facts)}"]
    lines += [f"  {clipped(note.text.title, 100)}" for note in notes[:PREVIEWED_NOTES]]
    if len(notes) > PREVIEWED_NOTES:
        lines.append(f"  and {len(notes) - PREVIEWED_NOTES:,} more")
    return lines


def _reach_of(notes: list[NoteRecord]) -> list[str]:
    flags = [Flags.of(note.details) for note in notes]
    counts = {
        "always-on": sum(each.always for each in flags),
        "as guards": sum(each.guard for each in flags),
        "pinned": sum(each.pinned for each in flags),
        "with triggers": sum(any(Triggers.of(note.details)) for note in notes),
    }
    return [f"{count:,} {kind}" for kind, count in counts.items() if count]


def _what_stays_private(intake: Intake) -> list[str]:
    lines = [
        f"Kept private ({reason}): {clipped(', '.join(sorted(sources)), 200)}"
        for reason, sources in intake.kept_private.items()
    ]
    if intake.kept_private.keys() - {A_PREFERENCE}:
        lines.append("If those files are meant for the team, add --share.")
    return lines


def _what_becomes_of_earlier_notes(intake: Intake) -> list[str]:
    lines = []
    if intake.retired:
        lines.append(f"Reworded, deleted or retired in the source since, and so here: {intake.retired:,}.")
    if intake.updated:
        lines.append(f"With the same words, in another file or with another reach: {intake.updated:,}.")
    if intake.kept:
        lines.append(
            "Changed in the source, and kept since a person has worked on them. `recall forget ID` retires one."
        )
        lines += [f"  [id:{note.id}] {clipped(note.title, 100)}" for note in intake.kept]
    if intake.behind:
        names = clipped(", ".join(intake.behind), 200)
        lines.append(f"Left alone, since the KB follows a version that this checkout does not have: {names}.")
        lines.append("Update the checkout, or add --restore to follow it as it is.")
    return lines


def _what_is_left_out(intake: Intake) -> list[str]:
    lines = []
    if intake.known:
        lines.append(f"Already here: {intake.known:,}.")
    if intake.purged:
        lines.append(f"Purged, and so left out: {intake.purged:,}.")
    if intake.newer_readmes:
        names = clipped(", ".join(intake.newer_readmes), 200)
        lines.append(f"Left out: README text of {names} that was since removed or reworded. --restore brings it back.")
    if intake.scaffolding:
        names = clipped(", ".join(dict.fromkeys(each.source for each in intake.scaffolding)), 200)
        lines.append(f"Skipped as scaffolding or generated: {len(intake.scaffolding):,} ({names})")
    lines += [f"Note: {source}, line {line}: {why}" for source, line, why in intake.warnings[:PREVIEWED_WARNINGS]]
    lines += [f"Skipped: {source}, line {line}: {why}" for source, line, why in intake.skipped]
    return lines
