"""Commands that move knowledge in and out."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.context.presenter import counted
from kb_recall.context.safe_text import clipped, inert
from kb_recall.store.project import PRIVATE_KBS, PROJECT_KB

if TYPE_CHECKING:
    from kb_recall.importers.importing import Intake

PREVIEWED_NOTES, PREVIEWED_KBS, PREVIEWED_WARNINGS = 5, 20, 20


def import_(
    path: Annotated[str, typer.Argument(help="A file or a folder.")],
    feature: Annotated[str, typer.Option("--feature", "-f", metavar="SLUG", help="Put everything in this KB.")] = "",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Import another tool's memories, rules or lessons, or an export of ours."""
    from kb_recall.importers import formats, importing, own_export

    index, path = terminal.open_index(), os.path.expanduser(path)
    with terminal.progress() as report_step:
        report_step("Reading")
        if own_export.is_export(path):
            intake: Intake = own_export.ExportIntake(index, path, feature)
        else:
            found = formats.read(path)
            report_step(f"Checking {counted(len(found.items), 'item')}")
            intake = importing.ItemIntake(index, found, feature)
    terminal.say("\n".join(_preview(intake)), err=as_json)
    for edit in intake.readmes.values():
        if edit.file.text:  # an older export may hold text that was removed or reworded since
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
    from kb_recall.importers.importing import tally

    lines = [f"Read as: {', '.join(intake.formats) or 'nothing known'}."]
    kbs = [kb for kb in dict.fromkeys([*intake.records, *intake.readmes]) if intake.notes(kb) or kb in intake.readmes]
    for kb in kbs[:PREVIEWED_KBS]:
        notes = intake.notes(kb)
        facts = [counted(len(notes), "note"), *(f"{count:,} {kind}" for kind, count in tally(notes).items())]
        reach = "only yours" if kb in PRIVATE_KBS else "the team's"
        lines.append(
            f"To {kb or 'a new KB for this branch'} ({reach}): {', '.join(facts + ['README'] * (kb in intake.readmes))}"
        )
        lines += [f"  {clipped(note.text.title, 100)}" for note in notes[:PREVIEWED_NOTES]]
        lines += [f"  and {len(notes) - PREVIEWED_NOTES:,} more"] * (len(notes) > PREVIEWED_NOTES)
    lines += [f"And to {len(kbs) - PREVIEWED_KBS:,} more KBs."] * (len(kbs) > PREVIEWED_KBS)
    lines += [f"Already here: {intake.known:,}."] * bool(intake.known)
    lines += [f"Retired in the source since, and so here: {intake.retired:,}."] * bool(intake.retired)
    lines += [f"Note: {source}, line {line}: {why}" for source, line, why in intake.warnings[:PREVIEWED_WARNINGS]]
    return lines + [f"Skipped: {source}, line {line}: {why}" for source, line, why in intake.skipped]


def export(
    slug: Annotated[str, typer.Argument(help="One KB. Default: all but the personal ones.")] = "",
    feature: Annotated[str, typer.Option("--feature", "-f", metavar="SLUG", help="The same as SLUG.")] = "",
    markdown: Annotated[
        bool, typer.Option("--markdown/--json", help="One document for people, by default of the branch's KB.")
    ] = False,
    personal: Annotated[bool, typer.Option("--personal", help="Include your personal KBs.")] = False,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")] = "",
) -> None:
    """Write JSON that imports back without loss, or a markdown document."""
    from kb_recall.context import document
    from kb_recall.importers import own_export
    from kb_recall.index import lookup, which_kb
    from kb_recall.store import files

    index = terminal.open_index()
    kb = (slug or feature) and lookup.loose_slug(index, slug or feature)
    if markdown:
        text = inert(document.render(index, kb or which_kb.current_kb(index) or PROJECT_KB))
    else:
        present = [each.slug for each in index.features() if kb in ("", each.slug)]
        kbs = [each for each in present if kb or personal or each not in PRIVATE_KBS]
        text = json.dumps(own_export.export(index, kbs), ensure_ascii=False, indent=1)
        if kbs != present:
            terminal.warn("Your personal KBs are left out. --personal includes them.")
    if output:
        files.write_bytes(os.path.realpath(output), f"{text}\n".encode())
    else:
        print(text)
