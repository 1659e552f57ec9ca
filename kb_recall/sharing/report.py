"""What a sync did."""

from __future__ import annotations

from collections import Counter
from typing import Any

from kb_recall.quantities import counted
from kb_recall.safe_text import clipped
from kb_recall.sharing import losses, other_copies, paths, removals
from kb_recall.sharing.late_notes import LateNotes
from kb_recall.sharing.losses import Loss
from kb_recall.sharing.moves import KbMove
from kb_recall.sharing.namesakes import Renaming
from kb_recall.store.route import Route

MOST_LINES_OF_NOTES = 20
MOST_PROBLEMS = 5
LINE_CHARS = 400


class Report:
    def __init__(self) -> None:
        self.recovered = False
        self.new_branch = ""  # the remote's, if the team has moved to another
        self.side_branch = ""  # the one that this clone uses, if it is not the remote's default
        self.followed_to = ""  # the new URL of the code's remote
        self.not_followed_to = ""  # the same, if the KB is not there
        self.move: KbMove | None = None  # of the team's KB, away from the remote that this clone uses
        self.other_copies: list[Route] = []  # on the code's other remotes, and not told of before
        self.old_remote = ""  # the one that the KB has just left
        self.old_remote_fault = ""  # why no note could be left there
        self.notes = Counter[tuple[str, str]]()  # that came in, by author and KB
        self.files = set[str]()  # that changed by what came in
        self.authors = set[str]()  # of the commits that came in
        self.removed_by_others: list[Loss] = []
        self.commit_before_removal = ""
        self.restored: list[Loss] = []  # missing here, with nobody's yes
        self.brought_back: list[Loss] = []  # on request
        self.renamings: list[Renaming] = []  # of features here that had not been sent
        self.late_notes: list[LateNotes] = []
        self.withheld: list[str] = []
        self.conflicts: list[str] = []  # KBs
        self.problems: list[str] = []  # with files that cannot be read in full
        self.pushed = False

    @property
    def changed_files(self) -> list[str]:
        return sorted(self.files - {loss.path for loss in self.removed_by_others})

    @property
    def readmes(self) -> list[str]:
        """The KBs whose README changed."""
        return [paths.slug_of(path) for path in self.changed_files if paths.is_kb_readme(path)]

    def lines(self) -> list[str]:
        lines = []
        if self.recovered:
            lines.append("Mended an unfinished merge, keeping both sides.")
        lines += self.arrivals()
        lines += self.news()
        if self.brought_back:
            lines.append(f"Brought back {losses.described(self.brought_back)}.")
        if self.side_branch:
            lines.append(f"This clone uses the branch {self.side_branch}. Teammates on the default one do not get it.")
        if self.withheld:
            lines.append(
                clipped(f"Not sent, being links or ignored by your clone: {', '.join(self.withheld)}.", LINE_CHARS)
            )
        lines += [f"Both versions of a rewrite are marked in {slug}/README.md. Keep one." for slug in self.conflicts]
        lines += self.problems[:MOST_PROBLEMS]
        lines += self.route_warning()
        if self.pushed and self.move:
            lines.append("Your changes went to the old remote, where the team does not get them.")
        elif self.pushed:
            lines.append("Sent your changes.")
        if self.old_remote_fault:
            lines.append(f"No note could be left on {self.old_remote}, so tell your teammates. {self.old_remote_fault}")
        elif self.old_remote:
            lines.append(f"A pinned note on {self.old_remote} tells teammates of the move.")
        return lines

    def news(self) -> list[str]:
        """What the person is told even of a sync in the background."""
        lines = []
        if self.new_branch:
            lines.append(f"The shared KB's branch is now {self.new_branch}, and this clone follows it.")
        if self.followed_to:
            lines.append(f"The code's remote is now {self.followed_to}, and the KB follows it.")
        if self.move:
            lines.append(self.move.advice)
        lines += map(other_copies.advice, self.other_copies)
        lines += map(str, self.renamings)
        lines += map(str, self.late_notes)
        if self.removed_by_others:
            authors = sorted(self.authors)[:5]
            lines.append(removals.announcement(self.removed_by_others, self.commit_before_removal, authors))
        if self.restored:
            lines.append(
                f"Restored what was missing here: {losses.described(self.restored)}. "
                "To remove it for everyone, delete it again and run `recall sync` in a terminal."
            )
        return lines

    def route_warning(self) -> list[str]:
        if not self.not_followed_to:
            return []
        return [
            f"The code's remote is now {self.not_followed_to}, where this KB was not found, so the KB keeps its old "
            "remote. `recall share` moves it."
        ]

    def arrivals(self) -> list[str]:
        notes = sorted(self.notes.items())
        lines = [f"From {by}: {counted(count, 'note')} in {slug}." for (by, slug), count in notes[:MOST_LINES_OF_NOTES]]
        if more := sum(count for _, count in notes[MOST_LINES_OF_NOTES:]):
            lines.append(f"And {more:,} more notes.")
        by = f" by {', '.join(sorted(self.authors)[:5])}" if self.authors else ""
        if self.readmes:
            lines.append(clipped(f"README changes{by}: {', '.join(self.readmes)}.", LINE_CHARS))
        elif self.changed_files and not notes:
            lines.append(clipped(f"Changes{by}: {', '.join(self.changed_files)}.", LINE_CHARS))
        return lines

    def as_json(self) -> dict[str, Any]:
        return {
            "notes": [
                {"author": by, "feature": slug, "count": count} for (by, slug), count in sorted(self.notes.items())
            ],
            "readmes": self.readmes,
            "files": sorted(self.files),
            "authors": sorted(self.authors),
            "pushed": self.pushed,
            "moved_from": self.old_remote,
            "moved_to": self.move.destination if self.move else "",
            "also_on": [other.code_remote for other in self.other_copies],
            "left_note": bool(self.old_remote) and not self.old_remote_fault,
            "recovered": self.recovered,
            "conflicts": self.conflicts,
            "removed": _as_json(self.removed_by_others),
            "commit_before_removal": self.commit_before_removal,
            "restored": _as_json([*self.restored, *self.brought_back]),
            "renamed": [{"from": each.old_slug, "to": each.new_slug} for each in self.renamings if each.is_a_move],
            "late_notes": [
                {"feature": each.feature.slug, "notes": each.ids, "moved_to": each.new_slug} for each in self.late_notes
            ],
            "withheld": self.withheld,
            "problems": self.problems,
        }


def _as_json(found: list[Loss]) -> list[dict[str, Any]]:
    return [{"file": loss.path, "notes": [note.id for note in loss.notes]} for loss in found]
