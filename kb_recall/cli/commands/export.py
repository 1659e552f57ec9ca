"""`recall export`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import chosen_slug
from kb_recall.errors import RefusedError
from kb_recall.importers import own_export
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.reports import kb_markdown
from kb_recall.store import files, withheld
from kb_recall.store.project import PROJECT_KB


def run(
    slug: Annotated[str, typer.Argument(help="One KB. Default: all but the personal ones.")] = "",
    feature: Annotated[str, typer.Option("--feature", "-f", metavar="SLUG", help="The same as SLUG.")] = "",
    markdown: Annotated[
        bool, typer.Option("--markdown/--json", help="One document for people, by default of the branch's KB.")
    ] = False,
    personal: Annotated[bool, typer.Option("--personal", help="Include your personal KBs.")] = False,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")] = "",
) -> None:
    """Write JSON that imports back without loss, or a markdown document."""
    index = terminal.open_index()
    typed = slug or feature
    slug = chosen_slug(index, typed)
    if markdown and not slug:
        slug = which_kb.current_kb(index) or PROJECT_KB
    is_whole_name = slug in typed
    if not is_whole_name and not personal and withheld.is_private(index.project, slug):
        raise RefusedError(f"{slug} is private. To export it, give its whole name or add --personal.")
    if markdown:
        text = kb_markdown.render(index, slug)
    else:
        exported = own_export.export(index, _slugs_to_export(index, slug, personal))
        text = terminal.long_json_text(exported)
    if output:
        files.write_bytes(os.path.realpath(output), f"{text}\n".encode())
    elif markdown:
        terminal.print_document(text)
    else:
        print(text)


def _slugs_to_export(index: Index, only_slug: str, with_personal: bool) -> list[str]:
    slugs = [feature.slug for feature in index.features.all()]
    if only_slug:
        return [slug for slug in slugs if slug == only_slug]
    if with_personal:
        return slugs
    private_slugs = withheld.private_among(index.project, slugs)
    if private_slugs:
        terminal.warn("Your personal KBs are left out. --personal includes them.")
    return [slug for slug in slugs if slug not in private_slugs]
