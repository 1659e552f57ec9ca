"""What git shows of a branch and a remote's branch of the same name: one line of work, or two."""

from __future__ import annotations

from functools import cached_property

from kb_recall.store import reflogs
from kb_recall.store.checkout import HEADS, Checkout
from kb_recall.store.code_history import CodeHistory
from kb_recall.store.descent import Trail
from kb_recall.store.project import Project

MOST_EARLIER_TIPS = 20
_IDENTITY = "%at %ae %s"


class RemoteNamesake(CodeHistory):
    """Commits are compared by author, time and subject, which a rebase keeps. A trunk's never count."""

    def __init__(self, project: Project, checkout: Checkout, trail: Trail, name: str, seconds: float) -> None:
        """`name` is one that the branch has or had."""
        super().__init__(project, seconds)
        self._checkout = checkout
        self._trail = trail
        self._name = name
        self._log = reflogs.of_branch(checkout, trail.names[0])
        self._our_ref = HEADS + trail.names[0]
        self._their_refs = reflogs.remote_refs(checkout, name)

    def is_other_work(self) -> bool:
        """Each has commits of its own, and they have never had one in common."""
        if not (self._commits(self._their_refs) and self._commits([self._our_ref])):
            return False
        return not self._shared

    def is_joined(self) -> bool:
        """Whether the branch has taken up work that somebody else pushed, and that is not merged yet."""
        if self._commits([self._our_ref]) and self.is_in_a_trunk(self.tip_of(self._log.name)):
            return False  # the name may have gone to other work since
        if self._shared - self._commits_not_from_others():
            return True
        if self.is_other_work() or reflogs.was_first_pushed_from_here(self._checkout, self._name):
            return False
        is_tracking = self._checkout.upstreams().get(self._log.name) == HEADS + self._name
        return is_tracking or self._trail.was_begun_elsewhere

    def authors(self) -> list[str]:
        """Of the branch's own commits."""
        return sorted(set(self._beyond_trunks("%an", [self._our_ref])))

    @cached_property
    def _shared(self) -> set[str]:
        """Either side may have squashed its commits since, so their earlier tips count too."""
        ours = self._commits([self._our_ref, *(move.commit for move in self._log.life)])
        if shared := ours & self._commits(self._their_refs):
            return shared
        overwritten = [tip for name, tip in reflogs.overwritten_tips(self._checkout) if name == self._name]
        for tip in overwritten[-MOST_EARLIER_TIPS:]:
            shared = ours & self._commits([tip])
            if shared and not self.is_in_a_trunk(tip):  # or else it was an earlier branch of that name
                return shared
        return set()

    def _commits_not_from_others(self) -> set[str]:
        """Those that were made on it here, and those of a branch that it was stacked on."""
        made_here = set(self._log_of(_IDENTITY, self._log.own_commits, "--no-walk"))
        if self._trail.sources:
            return made_here | self._commits([self._trail.first_commit])
        return made_here

    def _commits(self, revisions: list[str]) -> set[str]:
        return set(self._beyond_trunks(_IDENTITY, revisions))

    def _beyond_trunks(self, form: str, revisions: list[str]) -> list[str]:
        if not self._trunk_tips:
            return []  # nothing tells a branch's commits from the project's
        return self._log_of(form, [*revisions, *(f"^{trunk}" for trunk in self._trunk_tips)])

    def _log_of(self, form: str, revisions: list[str], *options: str) -> list[str]:
        if not revisions:
            return []
        listed = "".join(f"{revision}\n" for revision in revisions)
        arguments = ["--no-show-signature", f"--format={form}", *options, "--ignore-missing", "--stdin"]
        return self._ask("log", *arguments, stdin=listed).splitlines()
