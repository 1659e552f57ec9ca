"""The branch of the remote that a KB's clone exchanges notes with, and whether it can still be trusted."""

from __future__ import annotations

from collections.abc import Container

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing import losses, one_branch, published, rehashing, removals, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.failures import NeedsPersonError
from kb_recall.sharing.fetched import remote_on
from kb_recall.sharing.remote import RemoteRefs
from kb_recall.store import route
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_repository import without_login
from kb_recall.store.route import Route

# Settings of the clone.
VETTED = "recall.vetted"  # the branch and URL last found to be this project's KB
FORMER_BRANCH = "recall.formerbranch"  # one that the team has left, and whose history the new one should have


class RewrittenError(NeedsPersonError):
    """The remote lacks commits that it once had, and that are still here."""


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
        self.remote = remote_on(clone, name, self._route(clone.setting(f"remote.{name}.url")), reach)
        self.listing = RemoteRefs({}, "", "")  # as of the last fetch

    def _route(self, url: str) -> Route:
        project = self.clone.project
        recorded = route.of(project)
        if recorded and recorded.url == url:
            return recorded
        # The KB's branch may have been cloned by hand, or the clone's URL set with git.
        if self.branch and not project.is_trunk(self.branch) and CodeRemote.on(Route(url), project.path):
            return Route(url, self.branch)
        return Route(url)

    def take_new_name(self, new: Route) -> None:
        """The same remote, under another URL or another name in the checkout."""
        clone, old = self.clone, self.remote
        if new.url != old.url:
            was_vetted = self._is_vetted()
            clone.git("remote", "set-url", "--", old.name, new.url)
            clone.forget_settings()
            if was_vetted:
                clone.configure(VETTED, f"{self.branch} {new.url}")
        route.record(clone.project, new)
        if new != old.route:
            self.remote = remote_on(clone, old.name, new, old.reach)
        self._confine()

    def fetch(self, listing: RemoteRefs) -> str:
        """The commit of the team's branch, once that is known to be this project's KB. Empty if the remote is."""
        rehashing.match(self.clone, listing.hash)
        vetted_url = self.clone.setting(VETTED).partition(" ")[2]
        if vetted_url not in ("", self.remote.url):
            self.forget_branches()
        tracked = self.branch
        self.listing = listing
        self.branch = self._teams_branch(listing)
        theirs = self._tip(listing, self.branch)
        if tracked not in ("", self.branch):
            self.clone.configure(FORMER_BRANCH, tracked)
        if not self._is_vetted():
            self._vet(theirs)
        elif theirs and self.remote.route.branch:
            vetting.refuse_the_stated_code(self.clone, theirs)  # a forge's button merges the trunk into any branch
        return theirs

    def _is_vetted(self) -> bool:
        return self.clone.setting(VETTED) == f"{self.branch} {self.remote.url}"

    def _tip(self, listing: RemoteRefs, branch: str) -> str:
        tip = listing.tips.get(branch, "")
        if tip and tip != self.clone.commit_of(self.tracking_ref(branch)):
            return self.remote.fetch(branch, self.tracking_ref(branch), tip)
        return tip

    def is_behind(self, tip: str, *, was_forced: bool) -> bool:
        """Whether a tip that the code's clone fetched at some time follows on from the last one known here."""
        clone = self.clone
        tracking_ref = self.tracking_ref(self.branch)
        known = clone.commit_of(tracking_ref)
        base = clone.merge_base(known, tip)
        if base == tip and tip != known and was_forced:
            raise RewrittenError("The shared KB's history has been rewritten: its last commits were taken off.")
        if base == tip:
            return clone.merge_base("HEAD", tip) != tip and tip == known  # fetched, and not merged yet
        if published.dropped_commit(clone, tip, published.former_tips(clone, tracking_ref), still_has=[known]):
            return False  # from before a rewrite that is known here
        if base != known:
            raise RewrittenError("The shared KB's history has been rewritten.")
        return True

    def record_as_fetched(self, tip: str) -> None:
        self.clone.git("update-ref", "-m", "Take what the code's clone fetched", self.tracking_ref(self.branch), tip)

    def tracking_ref(self, branch: str) -> str:
        return f"refs/remotes/{self.remote.name}/{branch}"

    def _teams_branch(self, listing: RemoteRefs) -> str:
        """The branch that a teammate who joins today gets, unless the person has chosen another."""
        default = listing.default_branch
        if self.branch == default or self.branch not in listing.tips:
            return default
        if not self._tracks_other_branches() and not vetting.is_the_codes_address(self.remote):
            default_tip = self._tip(listing, default)
            if vetting.holds_a_kb(self.clone, default_tip) and not vetting.holds_code(self.clone, default_tip):
                return default
        return self.branch

    def _tracks_other_branches(self) -> bool:
        """As the clone of someone does who sends notes for review."""
        names = {each.name for each in self.clone.settings if each.name.startswith("branch.")}
        return len([name for name in names if name.endswith(".merge")]) > 1

    def _vet(self, theirs: str) -> None:
        if not theirs:
            if vetting.is_the_codes_address(self.remote):  # only `recall share` starts a branch there
                raise vetting.HoldsCodeError
        elif self.clone.merge_base(self.clone.commit_of("HEAD"), theirs):
            vetting.refuse_what_no_flag_allows(self.remote, theirs)  # it was joined before, perhaps with --force
        else:
            vetting.check_is_this_projects_kb(self.remote, theirs)
        self.mark_vetted()

    def mark_vetted(self) -> None:
        self.clone.configure(VETTED, f"{self.branch} {self.remote.url}")

    def forget_branches(self) -> None:
        """Those of one remote say nothing of the next. What the team has had is still remembered."""
        if self.branch and (tip := self.clone.commit_of(self.tracking_ref(self.branch))):
            has_it = self.clone.merge_base(tip, "HEAD") == tip
            if has_it or not self.clone.commit_of(published.LAST_TIP):
                published.remember(self.clone, tip)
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
        if self.remote.route.branch:
            self._confine()
        elif not is_tracked and "*" not in clone.setting(f"remote.{name}.fetch"):  # a clone of one branch alone
            clone.git("remote", "set-branches", name, branch)
        if not clone.setting("pull.rebase"):  # without a choice, git refuses to pull once both sides have commits
            clone.configure("pull.rebase", "false")

    def _confine(self) -> None:
        one_branch.confine(self.remote, self.local_branch)

    def refusal_to_send_again(self, dropped: str, theirs: str, purged: Container[str]) -> RefusedError:
        """The history may have been cleaned on purpose or lost by accident, and only a person can tell which."""
        here = self.remote.route._replace(url=without_login(self.remote.url))
        if not theirs:
            what_happened = "The shared KB has been emptied"
            if here.branch:
                what_happened = f"The branch {self.branch} has been deleted from the remote"
            return RefusedError(
                f"{what_happened}, and a sync would bring its history back, so nothing was sent. To publish it again, "
                f"whoever synced last should run `{here.command('share')}`, since an older copy lacks the newest notes."
            )
        self.track()  # for plain git in the KB's folder
        lost = losses.described(removals.lost_between(self.clone, dropped, theirs, purged)) or "commits"
        return RewrittenError(
            "The shared KB's history was rewritten, or published again from an older copy, so nothing was sent. "
            f"It lacks {lost} that it once had.\n"
            f"If that was an accident, send what it lacks: `{here.command('share')} --force`\n"
            "If it was cleaned on purpose, take its history and keep only your unsent changes: "
            f"`{here.command('join')} --only-mine`"
        )

    def dropped_commit(self, head: str, base: str, theirs: str) -> str:
        """The newest commit here that was taken off the remote. Empty if there is none."""
        once_had = published.former_tips(self.clone, self.tracking_ref(self.branch))
        if former_branch := self.clone.setting(FORMER_BRANCH):
            once_had += published.former_tips(self.clone, self.tracking_ref(former_branch))
        if theirs:  # an empty remote that we have not used before is a new home, and gets all of the history
            once_had.append(published.LAST_TIP)
        still_has = [theirs]
        if base:  # what is still on another branch was not taken out on purpose, unless this one started anew
            still_has += [self.tracking_ref(branch) for branch in self.listing.tips]
        return published.dropped_commit(self.clone, head, once_had, still_has)
