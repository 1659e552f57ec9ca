"""`recall export`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.errors import RefusedError
from kb_recall.store.project import PRIVATE_KBS, PROJECT_KB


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
    from kb_recall.importers import own_export
    from kb_recall.index import lookup, which_kb
    from kb_recall.reports import kb_markdown
    from kb_recall.store import files

    index = terminal.open_index()
    typed = slug or feature
    kb = typed and lookup.loose_slug(index, typed)
    if kb in PRIVATE_KBS and kb not in typed and not personal:
        raise RefusedError(f"{kb} is private. To export it, give its whole name or add --personal.")
    if markdown:
        text = kb_markdown.render(index, kb or which_kb.current_kb(index) or PROJECT_KB)
    else:
        present = [each.slug for each in index.features.all() if kb in ("", each.slug)]
        kbs = [each for each in present if kb or personal or each not in PRIVATE_KBS]
        text = terminal.json_text(own_export.export(index, kbs), indent=1)
        if kbs != present:
            terminal.warn("Your personal KBs are left out. --personal includes them.")
    if output:
        files.write_bytes(os.path.realpath(output), f"{text}\n".encode())
    elif markdown:
        terminal.print_document(text)
    else:
        print(text)
