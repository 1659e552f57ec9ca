"""Every MCP tool. To add one, write its function here; the server, the hook and setup all go by `TOOLS`.

A docstring, and the text in an `Annotated`, is what a model reads, so every word in it costs. Each tool imports its
part of the core when it is called, so that the server lists them sooner.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from kb_recall.tools.tool import Answer, PlanningCall, Proposal, ReadingCall, SpanningCall, Tool

MIN_LOAD_CHARS = 300
TOOLS: dict[str, Tool] = {}

Slug = Annotated[str, "Default: the branch's KB. Also _project, _personal, _global"]
Files = Annotated[list[str] | None, "path, glob, path::symbol or path:10-20, from the root"]
Commands = Annotated[list[str] | None, "RE2 patterns"]
SectionName = Annotated[
    str,
    "overview, key_files, technical_stack, business_rules, architecture, critical_warnings, open_items, checklist "
    "or related_tickets",
]


def tool(function: Callable[..., Answer | Proposal]) -> Tool:
    TOOLS[function.__name__] = Tool(function)
    return TOOLS[function.__name__]


@tool
def list_features(call: SpanningCall, project: str = "") -> Answer:
    """List the KBs, with their branches, sizes and last activity."""
    from kb_recall.reports import kb_list

    return Answer(kb_list.for_model(call.fresh_indexes(project), call.result_chars))


@tool
def search_features(
    call: SpanningCall,
    query: str,
    project: Annotated[str, "A name, a comma list or all"] = "",
    limit: int = 10,
    slug: str = "",
    tag: str = "",
    author: str = "",
    since: Annotated[str, "A date, or an age like 7d"] = "",
    min_confidence: float = 0,
    retired: bool = False,
) -> Answer:
    """Search every feature's notes and READMEs, best first. Words, identifiers, paths and error text all work."""
    from kb_recall.history import asking
    from kb_recall.reports import search_results
    from kb_recall.search.filters import Filters

    indexes = call.fresh_indexes(project)
    filters = Filters(slug, tag, author, since, min_confidence, retired)
    hits = search_results.search_projects(indexes, query, filters, limit, call.caller.cwd)
    hint = ""
    if not project and len(indexes) == 1 and asking.is_worth_searching(indexes[0].project, query, call.caller.session):
        hint = f"\n{asking.HINT}"
    room = call.result_chars - len(hint)
    return Answer(search_results.for_model(indexes, hits, room, name_projects=len(indexes) > 1 or bool(project)) + hint)


@tool
def search_history(
    call: ReadingCall,
    query: str = "",
    show: Annotated[str, "A hit's id: give the exchange around it"] = "",
    path: Annotated[str, "path, path:LINE or path::symbol: give the notes, commits and talk behind that code"] = "",
    branch: str = "",
    since: Annotated[str, "A date, or an age like 7d"] = "",
    limit: int = 8,
) -> Answer:
    """Search this project's past conversations and commit messages: what was tried, decided or failed but never \
saved as a note."""
    from kb_recall.history import asking

    index = call.index("")
    index.refresh()
    request = asking.HistoryRequest(query, show, branch, since, limit, asked_in=call.caller.session)
    if path and not show:
        from kb_recall.history import asking_why

        return Answer(asking_why.answer_for_model(index, path, request, call.result_chars))
    return Answer(asking.answer_for_model(index, request, call.result_chars))


@tool
def load_feature_context(
    call: ReadingCall,
    slug: str = "",
    slugs: list[str] | None = None,
    project: str = "",
    expand_ids: Annotated[list[str] | None, "Give only these notes, in full"] = None,
    sections: Annotated[list[str] | None, "README sections, or notes"] = None,
    max_chars: int | None = None,
) -> Answer:
    """Load a KB in full: its README and current notes. Default: the branch's, which the opening has summed up."""
    from kb_recall.delivery import load

    index = call.index(project)
    index.refresh()
    chosen = load.named_kbs(index, [slug, *(slugs or [])])
    room = min(max(max_chars or call.result_chars, MIN_LOAD_CHARS), call.result_chars)
    if expand_ids:
        loaded = load.expand(index, expand_ids, chosen[0], room)
    else:
        loaded = load.load(index, chosen, room, sections or [])
    return Answer(loaded.text, loaded.shown_keys)


@tool
def save_memory(
    call: PlanningCall,
    content: str,
    slug: Slug = "",
    project: str = "",
    files: Files = None,
    commands: Commands = None,
    keywords: list[str] | None = None,
    always: Annotated[bool, "Deliver in every conversation"] = False,
    guard: Annotated[bool, "Stop a matching edit or command once"] = False,
    source: Annotated[str, "Where it was learned"] = "",
) -> Proposal:
    """Save one thing that the next person would lose time without and the code cannot tell them.
    content: "[tag] Title", then the symptom and the reason. Write rules as MUST or MUST NOT.
    Tags: gotcha, bug, decision, constraint, rule, idea, pattern, preference (private), handoff (goal, state, dead \
ends, next step).
    On the first line, [supersedes:ID] or [resolved:ID] retires a note; [contradicts:ID] or [relates:ID] links one.
    files, commands and keywords deliver it later, when they come up."""
    from kb_recall.changes.save_note import Draft, plan_save
    from kb_recall.reports import receipts

    index = call.index(project)
    draft = Draft(content, slug, files, commands, keywords, always, guard, source)
    save = plan_save(index, draft, call.caller.session)
    return Proposal(index, save.plan, partial(receipts.of_save, index, save), save.key)


@tool
def update_memory(
    call: PlanningCall,
    id: str,
    files: Files = None,
    commands: Commands = None,
    keywords: list[str] | None = None,
    always: bool | None = None,
    guard: bool | None = None,
    still_true: bool = False,
    project: str = "",
) -> Proposal:
    """Change a note's triggers; each list replaces the old one. still_true confirms a note marked stale, once you \
have read today's code. To change its text, save a note with [supersedes:ID]."""
    from kb_recall.changes.edit_note import NoteChanges, plan_edit
    from kb_recall.reports import receipts

    index = call.index(project)
    changes = NoteChanges(files, commands, keywords, always, guard, still_true=still_true)
    edit = plan_edit(index, id, changes, call.caller.session)
    return Proposal(index, edit.plan, partial(receipts.of_note_edit, index, edit))


@tool
def init_feature(
    call: PlanningCall,
    name: str = "",
    slug: str = "",
    summary: str = "",
    project: str = "",
    ticket: str = "",
    branch: str = "",
    username: str = "",
) -> Proposal:
    """Create a feature's KB. slug, ticket and branch default to what the current branch's name gives."""
    from kb_recall.changes.create_feature import FeatureDraft, plan_feature
    from kb_recall.reports import receipts

    index = call.index(project)
    feature = plan_feature(index, FeatureDraft(name, slug, summary, branch, ticket, username))
    return Proposal(index, feature.plan, partial(receipts.of_new_feature, index, feature))


@tool
def report_miss(call: PlanningCall, description: str, slug: Slug = "", project: str = "") -> Proposal:
    """Record a mistake that the user corrected and the KB should have prevented: what went wrong, and what it \
should have said."""
    from kb_recall.changes.save_note import plan_miss
    from kb_recall.reports import receipts

    index = call.index(project)
    save = plan_miss(index, description, slug, call.caller.session)
    return Proposal(index, save.plan, partial(receipts.of_save, index, save), save.key)


@tool
def record_outcome(call: PlanningCall, id: str, success: bool, detail: str = "", project: str = "") -> Proposal:
    """Say whether following a note helped or misled. This moves its confidence and rank."""
    from kb_recall.changes.record_outcome import plan_outcome
    from kb_recall.reports import receipts

    index = call.index(project)
    outcome = plan_outcome(index, id, success, detail, call.caller.session)
    return Proposal(index, outcome.plan, partial(receipts.of_outcome, index, outcome))


@tool
def update_readme(
    call: PlanningCall,
    section: SectionName,
    content: str,
    slug: Slug = "",
    project: str = "",
    mode: Literal["replace", "append"] = "replace",
    confirm: bool = False,
) -> Proposal:
    """Change one README section. An addition is written at once. Anything else returns a diff, which the same call \
with confirm=true then writes. Keep the [id:...] of items that you keep."""
    from kb_recall.changes.edit_section import plan_section
    from kb_recall.reports import receipts

    index = call.index(project)
    edit = plan_section(index, slug, section, content, append=mode == "append")
    return Proposal(index, edit.plan, partial(receipts.of_section_edit, index, edit))


@tool
def update_feature_index(
    call: PlanningCall,
    field: Literal["ticket", "branch", "summary", "status"],
    value: str,
    slug: str = "",
    project: str = "",
    append: bool = False,
    confirm: bool = False,
) -> Proposal:
    """Change a feature's tickets, branches, summary or status (active, finished, abandoned). To link a branch, \
append it. Replacing returns a diff, which the same call with confirm=true then writes."""
    from kb_recall.changes.edit_field import plan_field
    from kb_recall.changes.finish_feature import plan_finish
    from kb_recall.reports import receipts
    from kb_recall.sharing.landing_record import landing_of

    index = call.index(project)
    if field == "status":
        finish = plan_finish(index, slug, value.strip().lower(), landing_of)
        return Proposal(index, finish.plan, partial(receipts.of_finish, index, finish))
    edit = plan_field(index, slug, field, value, append=append)
    return Proposal(index, edit.plan, partial(receipts.of_field_edit, index, edit))


@tool
def promote_memory(
    call: PlanningCall, id: str, slug: str = "", project: str = "", to_project: bool = False, confirm: bool = False
) -> Proposal:
    """Move a lasting note into its KB's README, or with to_project into the README for every branch. If it replaces \
text there it returns a diff, which the same call with confirm=true then writes."""
    from kb_recall.changes.promote_note import plan_promotion
    from kb_recall.reports import receipts

    index = call.index(project)
    promotion = plan_promotion(index, id, slug, to_project=to_project)
    return Proposal(index, promotion.plan, partial(receipts.of_promotion, index, promotion))
