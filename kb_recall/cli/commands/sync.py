"""`recall sync`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.remotes import MOST_LISTED, git_reach, print_report
from kb_recall.cli.terminal import AllowSecret, Json
from kb_recall.errors import RefusedError
from kb_recall.store import unattended

if TYPE_CHECKING:
    from kb_recall.sharing.losses import Loss


def run(
    restore: Annotated[str, typer.Option(metavar="COMMIT", help="Bring back what was removed after this commit.")] = "",
    allow_secret: AllowSecret = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Agree to a first send, and remove for everyone what you deleted here.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Commit, pull and push the KB."""
    from kb_recall.cli import first_preview
    from kb_recall.sharing import moves, syncing

    index = terminal.open_index(fresh=False, with_arrivals=False)
    first_preview.before_sync(index, yes=yes, as_json=as_json)
    options = syncing.Options(
        allow_secret=allow_secret,
        reach=git_reach(),
        agrees_to_remove=partial(_agrees_to_remove, yes=yes, as_json=as_json),
        restore_from=restore,
    )
    report = syncing.sync(index, options)
    print_report(report, as_json)
    if report.move and unattended.is_unattended(index.project.ci_variables):
        raise RefusedError(moves.LEFT_BEHIND)


def _agrees_to_remove(missing: list[Loss], *, yes: bool, as_json: bool) -> bool:
    from kb_recall.sharing import losses

    if not (yes or terminal.has_terminal()):
        return False
    lines = [line for loss in missing for line in loss.lines()]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [f"and {len(lines) - MOST_LISTED:,} more"]
    terminal.say("\n  ".join([f"Deleted here: {losses.described(missing)}.", *lines]), err=as_json)
    return yes or terminal.accepts_offer("Remove it for everyone? If not, it is restored here.")
