"""Settings that hold plain git, in a KB's clone, to the KB's branch of a repository of code."""

from __future__ import annotations

from kb_recall.sharing.clone import Clone
from kb_recall.sharing.code_remote import is_pointer
from kb_recall.sharing.remote import Remote
from kb_recall.store.checkout import HEADS


def confine(remote: Remote, local_branch: str) -> None:
    """Each overrules a global setting that would fetch the code's history, or push to another of its refs."""
    clone, name, branch = remote.clone, remote.name, remote.route.branch
    wanted = {
        f"remote.{name}.fetch": [f"+{HEADS}{branch}:refs/remotes/{name}/{branch}", *_exclusions(clone, name)],
        f"remote.{name}.tagopt": ["--no-tags"],
        f"remote.{name}.prunetags": ["false"],  # to prune tags, git fetches them all
        f"remote.{name}.mirror": ["false"],
        f"branch.{local_branch}.pushremote": [name],
        # Not a push refspec: with one, `git push --mirror` deletes the other branches unseen by the pre-push hook.
        "push.default": ["upstream"],
        "push.followtags": ["false"],
    }
    if remote.in_checkout:
        push_url = remote.in_checkout.separate_push_url
        if remote.in_checkout.unused_push_url:  # a global `pushInsteadOf` would apply here too
            push_url = remote.url
        wanted[f"remote.{name}.pushurl"] = [push_url] if push_url else []
        wanted |= remote.in_checkout.pointers(clone)
    for setting, values in wanted.items():
        clone.configure_all(setting, values)


def release(clone: Clone, name: str) -> None:
    """For a remote that is to become a repository of the KB's own."""
    clone.configure_all(f"remote.{name}.fetch", [f"+{HEADS}*:refs/remotes/{name}/*"])
    for setting in ("pushurl", "tagopt", "prunetags", "mirror"):
        clone.configure_all(f"remote.{name}.{setting}", [])
    for setting in ("push.default", "push.followtags"):
        clone.configure_all(setting, [])
    for pointer in [each for each in clone.settings if is_pointer(each.value)]:
        clone.configure_all(pointer.name, [])


def _exclusions(clone: Clone, name: str) -> list[str]:
    """People add `refs/pull/*` to every origin. Such a global refspec cannot be unset here, only excluded."""
    inherited = [each.value for each in clone.settings if each.name == f"remote.{name}.fetch" and each.scope != "local"]
    sources = [refspec.removeprefix("+").partition(":")[0] for refspec in inherited]
    return [f"^{source}" for source in sources if source.startswith("refs/") and not source.startswith(HEADS)]
