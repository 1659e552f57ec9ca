"""The branch of the remote that a KB's clone exchanges notes with, and whether it can still be trusted."""

from __future__ import annotations

from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing import folding, rehashing, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.remote import HEADS, Listing, Remote

# Settings of the clone.
VETTED = "recall.vetted"  # the branch and URL last found to be this project's KB
FORMER_BRANCH = "recall.formerbranch"  # one that the team has left, and whose history the new one should have
MOST_REMEMBERED_TIPS = 1000


class Upstream:
    def __init__(self, clone: Clone, reach: git.Reach, remote_name: str = "") -> None:
        """Without `remote_name`, it is the remote that the clone tracks."""
        self.clone = clone
        self.local_branch = clone.ask("symbolic-ref", "-q", "HEAD").removeprefix(HEADS)
        if not self.local_branch:
            raise RefusedError(f"{clone.folder} is on no branch. Check out its branch there, then sync again.")
        tracked_remote = clone.setting(f"branch.{self.local_branch}.remote")
        name = remote_name or tracked_remote
        if not clone.setting(f"remote.{name}.url"):  # a remote that was added by hand may not be tracked yet
            names = clone.git("remote").split()
            name = "origin" if "origin" in names else names[0]
        self.branch = ""
        if name == tracked_remote:
            self.branch = clone.setting(f"branch.{self.local_branch}.merge").removeprefix(HEADS)
        self.remote = Remote(clone, name, clone.setting(f"remote.{name}.url"), reach)

    def fetch(self, listing: Listing) -> str:
        """The commit of the team's branch, once that is known to be this project's KB. Empty if the remote is."""
        rehashing.match(self.clone, listing.hash)
        vetted_url = self.clone.setting(VETTED).partition(" ")[2]
        if vetted_url not in ("", self.remote.url):
            self.forget_history()
        tracked = self.branch
        self.branch = self._teams_branch(listing)
        theirs = self._tip(listing, self.branch)
        if tracked not in ("", self.branch) and not self._goes_on_beside(listing, tracked, theirs):
            self.clone.configure(FORMER_BRANCH, tracked)
        if self.clone.setting(VETTED) != f"{self.branch} {self.remote.url}":
            self._vet(theirs)
        return theirs

    def _tip(self, listing: Listing, branch: str) -> str:
        tip = listing.tips.get(branch, "")
        if tip and tip != self.clone.commit_of(self.tracking_ref(branch)):
            return self.remote.fetch(branch, self.tracking_ref(branch))
        return tip

    def tracking_ref(self, branch: str) -> str:
        return f"refs/remotes/{self.remote.name}/{branch}"

    def _teams_branch(self, listing: Listing) -> str:
        """The branch that a teammate who joins today gets, unless the person has chosen another."""
        default = listing.default_branch
        if self.branch == default or self.branch not in listing.tips:
            return default
        has_branches_of_its_own = len(self.clone.git("for-each-ref", HEADS).splitlines()) > 1
        if not has_branches_of_its_own and not vetting.is_the_codes_address(self.remote):
            with suppress(vetting.HoldsCodeError):
                if vetting.holds_a_kb(self.clone, self._tip(listing, default)):
                    return default
        return self.branch

    def _goes_on_beside(self, listing: Listing, old_branch: str, theirs: str) -> bool:
        """Whether the old branch is still there, so that what only it has was not taken out on purpose."""
        return bool(self.clone.merge_base(self._tip(listing, old_branch), theirs))

    def _vet(self, theirs: str) -> None:
        if not theirs:
            vetting.refuse_the_codes_address(self.remote)
        elif self.clone.merge_base(self.clone.commit_of("HEAD"), theirs):
            vetting.holds_a_kb(self.clone, theirs)  # it was joined before, perhaps with --force
        else:
            vetting.check_is_this_projects_kb(self.remote, theirs)
        self.mark_vetted()

    def mark_vetted(self) -> None:
        self.clone.configure(VETTED, f"{self.branch} {self.remote.url}")

    def forget_history(self) -> None:
        """What was known of one remote says nothing of the next."""
        if self.branch and (tip := self.clone.commit_of(self.tracking_ref(self.branch))):
            self.clone.git("update-ref", folding.PUBLISHED, tip)
        refs = self.clone.git("for-each-ref", "--format=%(refname)", self.tracking_ref("")).splitlines()
        self.clone.git("update-ref", "--no-deref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in refs))

    def track(self) -> None:
        """Give the local branch the remote's name, so that a bare `git pull` and `git push` work."""
        clone, name, branch = self.clone, self.remote.name, self.branch
        is_tracked = clone.setting(f"branch.{self.local_branch}.merge") == HEADS + branch
        if not is_tracked and self.local_branch != branch and not clone.commit_of(HEADS + branch):
            clone.git("branch", "-m", "--", branch)
            clone.forget_settings()
            self.local_branch = branch
        clone.configure(f"branch.{self.local_branch}.remote", name)
        clone.configure(f"branch.{self.local_branch}.merge", HEADS + branch)
        if not is_tracked and "*" not in clone.setting(f"remote.{name}.fetch"):  # a clone of one branch alone
            clone.git("remote", "set-branches", name, branch)
        if not clone.setting("pull.rebase"):  # without a choice, git refuses to pull once both sides have commits
            clone.configure("pull.rebase", "false")

    def check_not_rewritten(self, head: str, theirs: str) -> None:
        """A forced push may have cleaned the history or destroyed notes, and only a person can tell which."""
        dropped = self._dropped_commit(head, theirs)
        if dropped and not theirs:
            raise RefusedError(
                "The shared KB has been emptied, and a sync would bring its history back, so nothing was sent. "
                "To publish it again, run `recall share URL`."
            )
        if dropped:
            self.track()  # for the commands below
            raise RefusedError(
                "Someone rewrote the shared KB's history, and a sync would bring the old one back, so nothing was "
                f"sent. To go on from the new history with your own changes, run in {self.clone.folder}: "
                f"`git rebase --onto {theirs[:12]} {dropped[:12]}`. If the rewrite was a mistake, run "
                "`git pull --allow-unrelated-histories` and `git push` there instead."
            )

    def _dropped_commit(self, head: str, theirs: str) -> str:
        """The newest commit here that the remote once had, and has no longer."""
        not_theirs = [f"^{theirs}"] if theirs else []
        former_tips = self._former_tips(self.branch)
        if former_branch := self.clone.setting(FORMER_BRANCH):
            former_tips += self._former_tips(former_branch)
        revisions = "".join(f"{each}\n" for each in (*former_tips, *not_theirs))
        dropped = set(self.clone.git("rev-list", "--ignore-missing", "--stdin", stdin=revisions).split())
        if not dropped:
            return ""
        unsent = self.clone.git("rev-list", "--topo-order", head, *not_theirs, "--").split()
        return next((commit for commit in unsent if commit in dropped), "")

    def _former_tips(self, branch: str) -> list[str]:
        ref = self.tracking_ref(branch)
        tips = self.clone.ask("rev-list", "--walk-reflogs", f"--max-count={MOST_REMEMBERED_TIPS}", ref, "--").split()
        # A clone logs nothing, so its first tip stands only as what the oldest entry replaced.
        oldest = self.clone.commit_of(f"{ref}@{{{len(tips)}}}" if tips else ref)
        return [*tips, oldest] if oldest else tips
