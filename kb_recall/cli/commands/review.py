"""`recall review`."""

from __future__ import annotations

import os
from enum import StrEnum
from typing import Annotated

import typer

from kb_recall.anchors.undermining import Undermined
from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.terminal import Json
from kb_recall.index.database import Index
from kb_recall.review import findings, markdown, quoting, workflow_commands
from kb_recall.review.base import BaseFinder, target_in_ci
from kb_recall.review.findings import Applying, BranchReview
from kb_recall.safe_text import clipped
from kb_recall.store import withheld
from kb_recall.store.project import Project

PROBLEM_CHARS = 500
DIFF_CHARS = 10_000


class ReviewFormat(StrEnum):
    MARKDOWN = "markdown"
    GITHUB = "github"


def run(
    base: Annotated[
        str, typer.Argument(metavar="[BASE]", help="A branch or commit. By default the trunk, or in CI the target.")
    ] = "",
    form: Annotated[
        ReviewFormat, typer.Option("--format", help="`github` prints annotations for GitHub Actions.")
    ] = ReviewFormat.MARKDOWN,
    as_json: Json = False,
) -> None:
    """For a pull request: what this branch learned, the notes on the code that it changes, and those it undermines."""
    if as_json and form is ReviewFormat.GITHUB:
        raise typer.BadParameter("Choose either --json or --format github.")
    index = terminal.open_index()
    finder = BaseFinder(index.project)
    base = base or target_in_ci(os.environ)
    review = findings.review(index, finder.named(base) if base else finder.trunk())
    _warn_of_shared_problems(index)
    if base and not review.code.files:
        terminal.warn("Nothing has changed since that base. To review another branch, check it out first.")
    if as_json:
        print(quoting.json_log_safe(terminal.json_text(_review_json(review), terminal.json_indent())))
    elif form is ReviewFormat.GITHUB:
        for line in workflow_commands.as_annotations(review, _way_from_top(index.project)):
            print(line)
    else:
        print(markdown.as_markdown(review))


def _warn_of_shared_problems(index: Index) -> None:
    faulty = index.files.faulty()
    private_slugs = withheld.private_among(index.project, [file.slug for file in faulty])
    for file in faulty:
        if file.slug not in private_slugs:
            terminal.warn(f"Notes may be missing. {quoting.one_line(file.problem, PROBLEM_CHARS)}")


def _way_from_top(project: Project) -> str:
    if not project.checkout or project.checkout.root == project.root:
        return ""
    return os.path.relpath(project.root, project.checkout.root).replace(os.sep, "/") + "/"


def _review_json(review: BranchReview) -> dict[str, object]:
    return {
        "learned": [note_json(lesson.entry) | {"kind": lesson.kind} for lesson in review.learned],
        "applies": [_applying_json(each) for each in review.applies],
        "undermined": [_undermined_json(each) for each in review.undermined],
    }


def _applying_json(applying: Applying) -> dict[str, object]:
    return note_json(applying.entry) | {
        "trigger": applying.trigger,
        "changed_files": [file.path for file in applying.files],
    }


def _undermined_json(undermined: Undermined) -> dict[str, object]:
    return note_json(undermined.entry) | {
        "anchor": undermined.anchor,
        "state": undermined.verdict.state,
        "moved_to": undermined.verdict.moved_to or None,
        "diff": clipped("".join(change.diff for change in undermined.changes), DIFF_CHARS) or None,
    }
