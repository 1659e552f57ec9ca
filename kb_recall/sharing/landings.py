"""Finding the commits by which a feature's branches reached a trunk, however they were merged."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.store import merge_messages
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_history import PATCH, CodeHistory

SECONDS = 20
MOST_COMMITS = 100  # recorded of a branch whose commits went in one by one
MOST_PATHS = 100  # by which a squash is sought; a command line has a limit
MOST_EARLIER_TIPS = 10
_BLOBS = ("--raw", "--no-abbrev", "--no-renames")
_MADE_HERE = ("commit", "cherry-pick")  # how a reflog's entry starts


class LoggedCommit(NamedTuple):
    id: str
    parents: list[str]
    committed_at: float
    authorship: str  # who wrote it and when, which a rebase keeps
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def parent_branches_of(index: Index, feature: Feature) -> tuple[str, ...]:
    parent = index.feature(feature.parent) if feature.parent else None
    return parent.branches if parent else ()


def commits_of_others(index: Index, feature: Feature) -> set[str]:
    """Those by which other features reached a trunk."""
    others = [landing for slug, landing in index.features.landings().items() if slug != feature.slug]
    return {commit for landing in others for commit in landing.commits}


class Landings(CodeHistory):
    def named(self, revision: str) -> LoggedCommit:
        commit = self._ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        found = self.log("-1", commit) if commit else []
        if not found:
            raise RefusedError(f"This checkout has no commit {revision}. Fetch it, or correct its name.")
        return found[0]

    def known_among(self, recorded: Sequence[str]) -> list[LoggedCommit]:
        ids = [commit for commit in recorded if commit.isalnum()]  # a README may say anything
        return self.log("--no-walk", "--ignore-missing", *ids, "--") if ids else []

    def of_pull_request(self, number: str) -> list[LoggedCommit]:
        found = self._on_trunks_saying(number) if number else []
        return [commit for commit in found if merge_messages.pull_request(commit.message) == number][:1]

    def of_feature(self, feature: Feature, parent_branches: Sequence[str] = ()) -> list[LoggedCommit]:
        """Git's graph and the changes decide. A message decides only for a branch of which nothing is left here."""
        commits = []
        for branch in feature.branches:
            if self.tip_of(branch):
                commits += self.of_branch(branch, parent_branches)
            else:
                commits += self._merges_naming(branch)[:1]
        if not commits and not any(map(self.tip_of, feature.branches)):
            commits = self._pull_requests_naming(feature.tickets)
        return commits

    def all_pull_requests_of(self, branch: str, parent_branches: Sequence[str]) -> list[LoggedCommit]:
        merges = self.all_merges_of(branch, parent_branches)
        return [commit for commit in merges if merge_messages.pull_request(commit.message)]

    def all_merges_of(self, branch: str, parent_branches: Sequence[str]) -> list[LoggedCommit]:
        """A branch may be merged, begun again and merged again. The reflogs know where it ended each time."""
        made = self._made_on(branch)
        built_upon = {parent for commit in made for parent in commit.parents}
        tips = [commit.id for commit in made if commit.id not in built_upon]
        found = self._merges_naming(branch)
        for tip in tips[:MOST_EARLIER_TIPS]:
            found += self._of_tip(branch, tip, parent_branches)
        return [commit for commit in found if merge_messages.merged_branch(commit.message) in ("", branch)]

    def of_branch(self, branch: str, parent_branches: Sequence[str] = ()) -> list[LoggedCommit]:
        """Newest first. Empty if it has not been merged."""
        return self._of_tip(branch, self.tip_of(branch), parent_branches)

    def _of_tip(self, branch: str, tip: str, parent_branches: Sequence[str]) -> list[LoggedCommit]:
        """A stacked branch may have gone into its parent, whose own merge then only carries it to a trunk."""
        parent_tips = list(filter(None, map(self.tip_of, parent_branches)))
        in_parent = self._landing_in(parent_tips, branch, tip)
        if in_parent and not self._brings_a_trunk(in_parent[0]):
            return in_parent
        return self._landing_in(self._trunk_tips, branch, tip)

    def _brings_a_trunk(self, commit: LoggedCommit) -> bool:
        branch = merge_messages.merged_branch(commit.message)
        return bool(branch) and self.project.is_trunk(branch)

    def _landing_in(self, trunk_tips: list[str], branch: str, tip: str) -> list[LoggedCommit]:
        for trunk in trunk_tips:
            base = self._ask("merge-base", tip, trunk).strip()
            if base == tip:
                found = self._merged(branch, tip, trunk)
            elif base not in ("", trunk):
                found = self._rebased(tip, trunk) or self._squashed(base, tip, trunk)
            else:
                found = []
            if found:
                return found[:MOST_COMMITS]
        return []

    def log(self, *arguments: str) -> list[LoggedCommit]:
        entries = self._ask("log", "-z", "--no-show-signature", "--format=%ct %H %P%n%at %ae%n%B", *arguments)
        commits = []
        for entry in entries.split("\0"):
            if entry:
                ids, authorship, message = entry.split("\n", 2)
                time, commit, *parents = ids.split()
                commits.append(LoggedCommit(commit, parents, float(time), authorship, message.strip()))
        return commits

    def merge_that_brought(self, commit: str, trunk: str) -> LoggedCommit | None:
        """The nearest: a stacked branch is merged into its parent, and the parent's merge only carries it on.

        None if the commit stands on the trunk's own line, or is not in the trunk.
        """
        nearest = None
        while merge := self._merge_on_line(commit, trunk):
            if not merge_messages.is_pull(merge.message):
                nearest = merge
            trunk = merge.parents[-1]
        return nearest

    def _merge_on_line(self, commit: str, trunk: str) -> LoggedCommit | None:
        descendants = set(self._ask("rev-list", "--ancestry-path", f"{commit}..{trunk}").split())
        trunk_line = self._ask("rev-list", "--first-parent", f"{commit}..{trunk}").split()
        holding_it = [each for each in trunk_line if each in descendants]
        if not holding_it:
            return None
        first = self.named(holding_it[-1])
        return None if first.parents[0] == commit else first

    def _merged(self, branch: str, tip: str, trunk: str) -> list[LoggedCommit]:
        """By a merge commit, or by a fast-forward, of which only the reflogs can say what the branch added."""
        if merge := self.merge_that_brought(tip, trunk):
            return [merge]
        made_on_branch = self._made_on(branch)
        if made_on_branch and (merge := self.merge_that_brought(made_on_branch[0].id, trunk)):
            return [merge]  # the branch has caught up with the trunk since
        made = {(commit.authorship, commit.subject) for commit in made_on_branch}
        recent = self.log(f"-{MOST_COMMITS}", "--first-parent", tip)
        return [commit for commit in recent if (commit.authorship, commit.subject) in made]

    def _made_on(self, branch: str) -> list[LoggedCommit]:
        """Newest first. By the branch's own reflog, or by HEAD's once the branch is deleted."""
        moves = self._ask("reflog", "show", "--format=%H %gs", HEADS + branch, "--").splitlines()
        made = [move.split()[0] for move in moves if move.partition(" ")[2].startswith(_MADE_HERE)]
        is_on_branch = False
        for move in self._head_moves:
            if move.branch_left or " returning to " in move.action:  # a rebase ends so
                is_on_branch = move.action.endswith((f" to {branch}", f" to {HEADS}{branch}"))
            elif is_on_branch and move.action.startswith(_MADE_HERE):
                made.append(move.commit)
        if not made:
            return []
        return self.log("--no-walk", "--ignore-missing", *made[-4 * MOST_COMMITS :])

    def _rebased(self, tip: str, trunk: str) -> list[LoggedCommit]:
        """The trunk's copies of the branch's commits, if it has a copy of each."""
        marked = self._ask("rev-list", "--no-merges", "--cherry-mark", "--left-only", f"{tip}...{trunk}").split()
        if not marked or not all(line.startswith("=") for line in marked):
            return []
        on_trunk = self._ask("rev-list", "--no-merges", "--cherry-mark", "--right-only", f"{tip}...{trunk}").split()
        copies = [line[1:] for line in on_trunk if line.startswith("=")][:MOST_COMMITS]
        if merge := self.merge_that_brought(copies[0], trunk):
            return [merge]
        return self.log("--no-walk=unsorted", *copies)

    def _squashed(self, base: str, tip: str, trunk: str) -> list[LoggedCommit]:
        """The first commit of the trunk's that has the branch's change, its files, or the subjects of its commits."""
        changed = self._paths_that_differ(base, tip)
        if not changed:
            return []
        paths = [f":(top,literal){path}" for path in changed[:MOST_PATHS]]
        touching_them = ["--first-parent", "--reverse", f"{base}..{trunk}", "--", *paths]
        its_change = self._patch_ids(self._ask("diff", *PATCH, base, tip, "--", *paths))
        its_files = _blobs_in(self._ask("diff", *_BLOBS, base, tip, "--", *paths))
        subjects = {commit.subject for commit in self.log("--no-merges", f"{base}..{tip}")}
        alike = self._with_change(its_change, touching_them) | self._leaving_files(its_files, touching_them)
        candidates = self.log(*touching_them)
        found = [commit for commit in candidates if commit.id in alike or _lists(commit.message, subjects)][:1]
        if found and len(found[0].parents) > 1:  # it may have been squashed into the branch that this merged
            within = self._squashed(base, tip, found[0].parents[-1])
            return [commit for commit in within if merge_messages.pull_request(commit.message)] or found
        return found

    def _with_change(self, patch_ids: set[str], among: list[str]) -> set[str]:
        patches = self._ask("log", "--format=commit %H", *PATCH, *among)
        pairs = map(str.split, self._ask("patch-id", "--stable", stdin=patches).splitlines())
        return {commit for patch_id, commit in pairs if patch_id in patch_ids}

    def _leaving_files(self, wanted: dict[str, str], among: list[str]) -> set[str]:
        """The commits after which each of these paths has this blob."""
        found = set()
        blobs: dict[str, str] = {}
        for entry in self._ask("log", "--format=%x00%H", *_BLOBS, *among).split("\0")[1:]:
            blobs |= _blobs_in(entry)
            if blobs == wanted:
                found.add(entry.split()[0])
        return found

    def _merges_naming(self, branch: str) -> list[LoggedCommit]:
        found = [commit for commit in self._on_trunks_saying(branch) if not merge_messages.is_pull(commit.message)]
        return [commit for commit in found if merge_messages.merged_branch(commit.message) == branch]

    def _pull_requests_naming(self, tickets: tuple[str, ...]) -> list[LoggedCommit]:
        found = []
        for ticket in tickets:
            for commit in self._on_trunks_saying(ticket):
                if merge_messages.pull_request(commit.message) and merge_messages.names_ticket(commit.message, ticket):
                    found.append(commit)
        return found

    def _on_trunks_saying(self, text: str) -> list[LoggedCommit]:
        if not self._trunk_tips:
            return []
        return self.log("--fixed-strings", "-i", f"--grep={text}", *self._trunk_tips)


def _blobs_in(raw_diff: str) -> dict[str, str]:
    """What each path has become."""
    changes = [line.split("\t") for line in raw_diff.split("\n") if line.startswith(":")]
    return {path: status.split()[3] for status, path in changes}


def _lists(message: str, subjects: set[str]) -> bool:
    """A squash's message lists the subjects of the commits that it stands for."""
    listed = {line.strip().removeprefix("* ") for line in message.split("\n")[1:]}
    return bool(subjects) and subjects <= listed
