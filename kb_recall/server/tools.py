"""The MCP tools. Each docstring is what a model reads, so every word in it costs.

Each tool imports its part of the core when it is called, so that the server lists them sooner.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from kb_recall.safe_text import clipped
from kb_recall.server.call import Call

MIN_LOAD_CHARS = 300

Unset = SkipJsonSchema[None]
Slug = Annotated[str, Field(description="Default: the branch's KB. Also _project, _personal, _global")]
Files = Annotated[list[str] | Unset, Field(description="path, glob, path::symbol or path:10-20, from the root")]
Commands = Annotated[list[str] | Unset, Field(description="RE2 patterns")]


def list_features(call: Call, project: str = "") -> str:
    """List the KBs, with their branches, sizes and last activity."""
    from kb_recall.reports import kb_list

    return kb_list.for_model(call.fresh_indexes(project), call.result_chars)


def search_features(
    call: Call,
    query: str,
    project: Annotated[str, Field(description="A name, a comma list or all")] = "",
    limit: int = 10,
    slug: str = "",
    tag: str = "",
    author: str = "",
    since: Annotated[str, Field(description="A date, or an age like 7d")] = "",
    min_confidence: float = 0,
    retired: bool = False,
) -> str:
    """Search every feature's notes and READMEs, best first. Words, identifiers, paths and error text all work."""
    from kb_recall.reports import search_results
    from kb_recall.search.filters import Filters

    indexes = call.fresh_indexes(project)
    filters = Filters(slug, tag, author, since, min_confidence, retired)
    hits = search_results.search_projects(indexes, query, filters, limit)
    return search_results.for_model(indexes, hits, call.result_chars, name_projects=len(indexes) > 1 or bool(project))


def load_feature_context(
    call: Call,
    slug: str = "",
    slugs: list[str] | Unset = None,
    project: str = "",
    expand_ids: Annotated[list[str] | Unset, Field(description="Give only these notes, in full")] = None,
    sections: Annotated[list[str] | Unset, Field(description="README sections, or notes")] = None,
    max_chars: int | Unset = None,
) -> str:
    """Load a KB in full: its README and current notes. Default: the branch's, which the opening has summed up."""
    from kb_recall.delivery import load

    index = call.index(project)
    index.refresh()
    kbs = load.named_kbs(index, [slug, *(slugs or [])])
    room = min(max(max_chars or call.result_chars, MIN_LOAD_CHARS), call.result_chars)
    if expand_ids:
        return load.expand(index, expand_ids, kbs[0], room).text
    return load.load(index, kbs, room, sections or []).text


def save_memory(
    call: Call,
    content: str,
    slug: Slug = "",
    project: str = "",
    files: Files = None,
    commands: Commands = None,
    keywords: list[str] | Unset = None,
    always: Annotated[bool, Field(description="Deliver in every conversation")] = False,
    guard: Annotated[bool, Field(description="Stop a matching edit or command once")] = False,
    source: Annotated[str, Field(description="Where it was learned")] = "",
) -> str:
    """Save one thing that the next person would lose time without and the code cannot tell them.
    content: "[tag] Title", then the symptom and the reason. Write rules as MUST or MUST NOT.
    Tags: gotcha, bug, decision, constraint, rule, idea, pattern, preference (private), handoff (goal, state, dead \
ends, next step).
    On the first line, [supersedes:ID] or [resolved:ID] retires a note; [contradicts:ID] or [relates:ID] links one.
    files, commands and keywords deliver it later, when they come up."""
    from kb_recall.changes import save_note

    draft = save_note.Draft(content, slug, files, commands, keywords, always, guard, source)
    return save_note.save(call.index(project), draft, call.caller.session).message


def update_memory(
    call: Call,
    id: str,
    files: Files = None,
    commands: Commands = None,
    keywords: list[str] | Unset = None,
    always: bool | Unset = None,
    guard: bool | Unset = None,
    still_true: bool = False,
) -> str:
    """Change a note's triggers; each list replaces the old one. still_true confirms a note marked stale, once you \
have read today's code. To change its text, save a note with [supersedes:ID]."""
    from kb_recall.changes import edit_note

    changes = edit_note.Changes(files, commands, keywords, always, guard, still_true=still_true)
    return edit_note.edit(call.index(""), id, changes, call.caller.session)[1]


def init_feature(
    call: Call,
    name: str = "",
    slug: str = "",
    summary: str = "",
    project: str = "",
    ticket: str = "",
    branch: str = "",
    username: str = "",
) -> str:
    """Create a feature's KB. slug, ticket and branch default to what the current branch's name gives."""
    from kb_recall.changes import features

    index = call.index(project)
    return features.create(index, name, slug, summary, branch, ticket, username).message


def report_miss(call: Call, description: str, slug: Slug = "", project: str = "") -> str:
    """Record a mistake that the user corrected and the KB should have prevented: what went wrong, and what it \
should have said."""
    from kb_recall.changes import save_note

    return save_note.report_miss(call.index(project), description, slug, call.caller.session).message


def record_outcome(call: Call, id: str, success: bool, detail: str = "") -> str:
    """Say whether following a note helped or misled. This moves its confidence and rank."""
    from kb_recall.changes import edit_note

    return edit_note.record_outcome(call.index(""), id, success, detail, call.caller.session)[1]


def update_readme(
    call: Call,
    section: Annotated[
        str,
        Field(
            description="overview, key_files, technical_stack, business_rules, architecture, critical_warnings, "
            "open_items, checklist or related_tickets"
        ),
    ],
    content: str,
    slug: Slug = "",
    project: str = "",
    mode: Literal["replace", "append"] = "replace",
    confirm: bool = False,
) -> str:
    """Change one README section. An addition is written at once. Anything else returns a diff, which the same call \
with confirm=true then writes. Keep the [id:...] of items that you keep."""
    return _planned(call, "update_readme", project, confirm, section=section, content=content, slug=slug, mode=mode)


def update_feature_index(
    call: Call,
    field: Literal["ticket", "branch", "summary", "status"],
    value: str,
    slug: str = "",
    project: str = "",
    append: bool = False,
    confirm: bool = False,
) -> str:
    """Change a feature's tickets, branches, summary or status (active, finished, abandoned). To link a branch, \
append it. Replacing returns a diff, which the same call with confirm=true then writes."""
    return _planned(call, "update_feature_index", project, confirm, field=field, value=value, slug=slug, append=append)


def promote_memory(
    call: Call, id: str, slug: str = "", project: str = "", to_project: bool = False, confirm: bool = False
) -> str:
    """Move a lasting note into its KB's README, or with to_project into the README for every branch. If it replaces \
text there it returns a diff, which the same call with confirm=true then writes."""
    return _planned(call, "promote_memory", project, confirm, id=id, slug=slug, to_project=to_project)


def _planned(call: Call, tool: str, project: str, confirm: bool, **given: Any) -> str:
    from kb_recall.changes import plans, tool_plans

    index = call.index(project)
    plan, is_written = plans.carry_out(index, lambda: tool_plans.plan_for(index, tool, given), confirm=confirm)
    if is_written:
        return plan.done
    why = (
        "Nothing was written: this change was not previewed, or the text has changed."
        if confirm
        else "Not written yet."
    )
    step = (
        "To write it, call again with confirm=true; any asking is done for you, so do not ask in the chat."
        if call.caller.will_ask or not call.home.setting("ask_before_rewrites")
        else "Show the user this diff, and on their yes call again with confirm=true."
    )
    return clipped(f"{why} {step}\n{plan.diff()}", call.result_chars, "\n[the rest of the diff is cut]")


READING = (list_features, search_features, load_feature_context)
WRITING = (save_memory, update_memory, init_feature, report_miss, record_outcome)
REWRITING = (update_readme, update_feature_index, promote_memory)
