"""Telling the person, once, that their team has a KB which this clone has not joined. Nothing of it is shown."""

import os

from kb_recall.hook.outlet import Outlet
from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import Reply
from kb_recall.store import ci, marks, unattended
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import Home, read_small
from kb_recall.store.route import BRANCH

INVITED = "invited"  # marks of the clones whose person knows
NOTICE = f"recall: your team keeps a KB on this repository's branch {BRANCH}. Run `recall setup` to see it and join."


def invite(home: Home, host: Host, event: Event, outlet: Outlet) -> None:
    """At a conversation's start, outside any registered project."""
    checkout = Checkout.around(os.path.realpath(event.cwd))
    if checkout and host.shows_notices and is_due(home, checkout):
        outlet.prepare(host.printed(event, Reply(notice=NOTICE)), lambda: record_if_seen(home, checkout))


def is_due(home: Home, checkout: Checkout) -> bool:
    if checkout.main_root in marks.read(home, INVITED) or not _may_have_the_branch(checkout):
        return False
    from kb_recall.store.code_repository import CodeRepository  # it brings git, which a hook rarely needs

    return bool(CodeRepository(checkout.root).kb_refs(f"refs/remotes/*/{BRANCH}"))


def record_if_seen(home: Home, checkout: Checkout) -> None:
    if not unattended.is_unattended(ci.variables_in(os.environ)):
        record(home, checkout)


def record(home: Home, checkout: Checkout) -> None:
    marks.add(home, INVITED, checkout.main_root)


def _may_have_the_branch(checkout: Checkout) -> bool:
    """As far as its files tell."""
    if checkout.has_reftable:
        return True
    remotes = os.path.join(checkout.common_dir, "refs", "remotes")
    names = os.listdir(remotes) if os.path.isdir(remotes) else []
    if any(os.path.isfile(os.path.join(remotes, name, BRANCH)) for name in names):
        return True
    return f"/{BRANCH}\n" in read_small(os.path.join(checkout.common_dir, "packed-refs")) + "\n"
