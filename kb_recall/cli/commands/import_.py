"""`recall import`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert
from kb_recall.store.project import PRIVATE_KBS

if TYPE_CHECKING:
    from kb_recall.importers.importing import Intake

PREVIEWED_NOTES = 5
PREVIEWED_KBS = 20
PREVIEWED_WARNINGS = 20


def run(
    path: Annotated[str, typer.Argument(help="A file or a folder.")],
    feature: Annotated[str, typer.Option("--feature", "-f", metavar="SLUG", help="Put the notes in this KB.")] = "",
    share: Annotated[bool, typer.Option("--share", help="Give the team private and ignored sources too.")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Bring back README text removed since an export.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Import another tool's memories, rules or lessons, or an export of ours."""
    from kb_recall.importers import export_json, importing, origin, own_export, reading

    index, path = terminal.open_index(), os.path.expanduser(path)
    choices = importing.Choices(feature, share, restore)
    with terminal.progress() as report_step:
        report_step("Reading")
        if export_json.is_export(path):
            intake: Intake = own_export.ExportIntake(index, path, choices)
        else:
            found = reading.read(path, audience=origin.Audience(index.project, takes_outside_files=bool(feature)))
            report_step(f"Checking {counted(len(found.items), 'item')}")
            intake = importing.ItemIntake(index, found, choices)
    terminal.say("\n".join(_preview(intake)), err=as_json)
    for edit in intake.readmes.values():
        if edit.file.text:
            terminal.print_diff(inert("\n".join(edit.diff())), err=as_json)
    added = {kb: len(intake.notes(kb)) for kb in intake.records}
    if not intake.is_empty:
        terminal.agree("Import them?", yes)
        with terminal.progress() as report_step:
            report_step(f"Saving and indexing {counted(sum(added.values()), 'note')}")
            intake.write()
    if as_json:
        problems = {name: [each._asdict() for each in getattr(intake, name)] for name in ("skipped", "warnings")}
        terminal.print_json(
            {"added": sum(added.values()), "features": added, "known": intake.known, "retired": intake.retired}
            | problems
        )
    else:
        terminal.say(
            "Nothing new to import." if intake.is_empty else f"Imported {counted(sum(added.values()), 'note')}."
        )


def _preview(intake: Intake) -> list[str]:
    lines = [f"Read as: {', '.join(intake.formats) or 'nothing known'}."]
    kbs = [kb for kb in dict.fromkeys([*intake.records, *intake.readmes]) if intake.notes(kb) or kb in intake.readmes]
    for kb in kbs[:PREVIEWED_KBS]:
        lines += _preview_of_kb(intake, kb)
    if len(kbs) > PREVIEWED_KBS:
        lines.append(f"And to {len(kbs) - PREVIEWED_KBS:,} more KBs.")
    lines += _what_stays_private(intake)
    if intake.known:
        lines.append(f"Already here: {intake.known:,}.")
    if intake.purged:
        lines.append(f"Purged, and so left out: {intake.purged:,}.")
    if intake.retired:
        lines.append(f"Retired in the source since, and so here: {intake.retired:,}.")
    if intake.newer_readmes:
        names = clipped(", ".join(intake.newer_readmes), 200)
        lines.append(f"Left out: README text of {names} that was since removed or reworded. --restore brings it back.")
    lines += [f"Note: {source}, line {line}: {why}" for source, line, why in intake.warnings[:PREVIEWED_WARNINGS]]
    return lines + [f"Skipped: {source}, line {line}: {why}" for source, line, why in intake.skipped]


def _preview_of_kb(intake: Intake, kb: str) -> list[str]:
    from kb_recall.importers.importing import tally

    notes = intake.notes(kb)
    facts = [counted(len(notes), "note"), *(f"{count:,} {kind}" for kind, count in tally(notes).items())]
    if kb in intake.readmes:
        facts.append("README")
    reach = "only yours" if kb in PRIVATE_KBS else "the team's"
    lines = [f"To {kb or 'a new KB for this branch'} ({reach}): {', '.join(facts)}"]
    lines += [f"  {clipped(note.text.title, 100)}" for note in notes[:PREVIEWED_NOTES]]
    if len(notes) > PREVIEWED_NOTES:
        lines.append(f"  and {len(notes) - PREVIEWED_NOTES:,} more")
    return lines


def _what_stays_private(intake: Intake) -> list[str]:
    from kb_recall.importers.importing import A_PREFERENCE

    lines = [
        f"Kept private ({reason}): {clipped(', '.join(sorted(sources)), 200)}"
        for reason, sources in intake.kept_private.items()
    ]
    if intake.kept_private.keys() - {A_PREFERENCE}:
        lines.append("If those files are meant for the team, add --share.")
    return lines
