"""How surely the work here is a feature's. That decides whose handoff a new one may replace."""

from kb_recall.index import namesake_branches, which_kb
from kb_recall.index.note_details import FeatureTie
from kb_recall.index.reader import IndexReader
from kb_recall.index.work import Basis
from kb_recall.store import branch_names, descent
from kb_recall.store.project import STANDING_KBS

_SAID_SO = (Basis.CONVERSATION, Basis.USE, Basis.CHOSEN_BEFORE, Basis.TRACKS)


def to_feature(index: IndexReader, slug: str) -> FeatureTie:
    """This may start git."""
    project = index.project
    feature = index.feature(slug)
    if not feature or slug in STANDING_KBS:
        return FeatureTie.OWN
    work = which_kb.current_work(index)
    if work.is_inferred:
        return FeatureTie.GUESSED
    if work.slug != slug or not project.checkout or any(map(work.rests_on, _SAID_SO)):
        return FeatureTie.SHOWN  # the feature was named or chosen
    if work.rests_on(Basis.TICKET):
        return FeatureTie.GUESSED  # one ticket may take several branches
    trail = descent.trail_of(project, project.checkout, work.branch)
    if work.rests_on(Basis.CI) or _is_known_by_name(index, slug, trail, work.branch):
        return FeatureTie.SHOWN
    if namesake_branches.has_joined(index, feature, trail):
        return FeatureTie.SHOWN
    if namesake_branches.has_mark(project, namesake_branches.LISTED_HERE, slug, trail):
        return FeatureTie.OWN
    if namesake_branches.is_a_teammates(index, feature):
        return FeatureTie.GUESSED
    if namesake_branches.differs_from_remote(project, trail, work.branch, index.git_seconds):
        return FeatureTie.GUESSED  # its founder has cut it afresh, while the work went on elsewhere
    return FeatureTie.OWN


def _is_known_by_name(index: IndexReader, slug: str, trail: descent.Trail, branch: str) -> bool:
    """A distinctive name is enough, unless another feature has had it too, or git says otherwise."""
    listed_by = [feature.slug for feature in index.features.with_branch(branch)]
    if listed_by != [slug] or not branch_names.is_distinctive(branch):
        return False
    return not namesake_branches.differs_from_remote(index.project, trail, branch, index.git_seconds)


def are_one_work(one: FeatureTie, other: FeatureTie) -> bool:
    """Of two people's handoffs. Each may have begun the feature under one name, so one must have joined it."""
    return FeatureTie.SHOWN in (one, other) and FeatureTie.GUESSED not in (one, other)
