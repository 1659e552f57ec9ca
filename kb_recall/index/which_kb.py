"""Which piece of work is this, and what does it descend from? The hook, the server and the CLI all ask here.

A feature that somebody chose comes first. Otherwise the checkout stands for a branch, and `BranchWork` does the rest.
"""

from __future__ import annotations

from kb_recall.index.branch_features import ancestors_of, listing
from kb_recall.index.branch_work import BranchWork, on_trunk
from kb_recall.index.reader import IndexReader
from kb_recall.index.work import Basis, Reason, Work
from kb_recall.store import branch_commands, choices, ci_branch, descent, jj, memo, reflogs, scratch
from kb_recall.store.branch_commands import Switcher
from kb_recall.store.checkout import Checkout
from kb_recall.store.project import STANDING_KBS, Project


def current_work(index: IndexReader) -> Work:
    return _work_in(index, index.project)


def current_kb(index: IndexReader) -> str:
    """Its slug; empty for work that has no KB yet."""
    return current_work(index).slug


def checkout_work(index: IndexReader) -> Work:
    """As if nobody had chosen a feature."""
    return _unchosen_work_in(index, index.project)


def work_of_branch(index: IndexReader, branch: str) -> Work:
    """Whether or not it is checked out."""
    project = index.project
    if not project.checkout:
        return Work("", branch, (Reason(Basis.NEW, branch),))
    return BranchWork(index, project, project.checkout).of_branch(branch)


def own_kbs(slug: str) -> list[str]:
    """The slugs of the KBs that apply on a branch, its own first."""
    if not slug:
        return list(STANDING_KBS)
    return [slug, *(standing for standing in STANDING_KBS if standing != slug)]


def _work_in(index: IndexReader, project: Project) -> Work:
    work = _unchosen_work_in(index, project)
    if kept := _kept_by_conversation(index, project, work):
        return kept
    chosen = {Basis.CONVERSATION: choices.of_conversation(project)} if work.is_trunk else {}
    chosen[Basis.USE] = choices.of_checkout(project, work.branch)
    for basis, slug in chosen.items():
        feature = index.feature(slug) if slug else None
        if feature and feature.is_active:
            reasons = (Reason(basis, detail=slug),)
            return Work(slug, work.branch, reasons, ancestors_of(index, feature), work.is_trunk)
    return work


def _kept_by_conversation(index: IndexReader, project: Project, work: Work) -> Work | None:
    """Conversations may share a checkout. When one takes it to another branch, the others keep their choices."""
    checkout = project.checkout
    if not checkout or work.is_trunk:
        return None
    slug = choices.of_conversation(project)
    if slug in ("", work.slug) or not _is_another_conversations(project, checkout, work):
        return None
    chosen_on = choices.branch_when_conversation_chose(project, checkout)
    if chosen_on != work.branch and not project.is_trunk(chosen_on):
        return None  # it has come to this checkout since
    feature = index.feature(slug)
    if not (feature and feature.is_active):
        return None
    return Work(slug, "", (Reason(Basis.CONVERSATION, detail=slug),), ancestors_of(index, feature))


def _is_another_conversations(project: Project, checkout: Checkout, work: Work) -> bool:
    """A person who changes branch in a terminal takes their conversations along, but not to another's feature."""
    switcher = branch_commands.switcher(project, checkout)
    if switcher is Switcher.UNKNOWN:
        return bool(work.slug) and choices.is_chosen_by_a_conversation(project, work.slug)
    return switcher is Switcher.ANOTHER_CONVERSATION


def _unchosen_work_in(index: IndexReader, project: Project) -> Work:
    checkout = project.checkout
    if not checkout:
        return on_trunk(Reason(Basis.TRUNK))
    branches = BranchWork(index, project, checkout)
    branch = project.branch()
    job = ci_branch.of_job(project.ci_variables, checkout)
    if job and _stands_in_for_job(project, branch, job):
        return branches.of_branch(job.name).because(Reason(Basis.CI, job.name, job.variable))
    start = "" if branch else checkout.bisected_from()
    bisected_branch = "" if reflogs.is_commit_id(start) else start
    name = branch or bisected_branch
    if scratch.is_scratch(checkout, name) and (work := _scratch_work(branches, name)):
        return work
    if branch:
        return branches.with_feature_in_use(branches.of_branch(branch))
    if bisected_branch:
        return branches.of_old_commits(bisected_branch).because(Reason(Basis.BISECT, bisected_branch))
    commit = start or jj.edited_commit(checkout) or project.commit()
    return branches.with_feature_in_use(branches.of_commit(commit))


def _stands_in_for_job(project: Project, branch: str, job: ci_branch.JobBranch) -> bool:
    """A job that has checked out or made a feature's branch is working on that."""
    if not branch or descent.is_pull_request(branch):
        return True
    return job.is_of_pull_request and branch != job.name and project.is_trunk(branch)


def _scratch_work(branches: BranchWork, branch: str) -> Work | None:
    """That of whoever made the worktree. None if it is work of its own, as a named one from a trunk is."""
    if branch and (own := listing(branches.index, branch)) and own.is_active:
        return None
    is_named = bool(branch) and not scratch.is_unnamed(branch)
    if is_named and descent.trail_of(branches.project, branches.checkout, branch).was_begun_elsewhere:
        return None
    if branches.checkout.is_linked:
        work = _errand_work(branches, is_named) or branches.of_start(branch)
    else:  # a person has checked out an agent's branch
        work = branches.of_start(branch) or on_trunk(Reason(Basis.TRUNK))
    if work is None and branch and not is_named:
        work = branches.of_branch_or_commit(_branch_of_host(branches.project, branches.checkout))
    if work is None or (is_named and work.slug in STANDING_KBS):
        return None
    return work.because(Reason(Basis.SCRATCH, branch))


def _errand_work(branches: BranchWork, is_named: bool) -> Work | None:
    """The first conversation to come here decides. That is recorded, so that it holds when either moves on."""
    project = branches.project
    errand = scratch.errand_of(project, branches.checkout)
    if errand is None and project.session:
        came_from = scratch.whereabouts(project)
        is_only_visited = is_named and scratch.is_older_than_whereabouts(project, branches.checkout)
        if came_from in ("", project.root) or is_only_visited:
            errand = scratch.Errand("", "")
        else:
            work = _work_in(branches.index, project.in_worktree(came_from))
            errand = scratch.Errand(work.slug, work.branch)
        scratch.record_errand(project, branches.checkout, errand)
    return branches.of_errand(errand) if errand else None


def _branch_of_host(project: Project, checkout: Checkout) -> str:
    """A host cuts a worktree from the remote's trunk, so the commits do not tell what it was started from."""
    made_at = checkout.made_at()
    path = project.memo_path("host", checkout.git_dir)
    branch = memo.remembered(path, str(made_at), lambda: reflogs.branch_at(scratch.host_checkout(checkout), made_at))
    return descent.present_name(project, checkout, branch)
