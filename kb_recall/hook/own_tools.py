"""Events about our own MCP tools: what needs the person's yes, and what the model has now seen."""

from __future__ import annotations

from kb_recall.delivery import calls, reminders, tool_arguments
from kb_recall.delivery.conversation import Conversation, checksum
from kb_recall.errors import RefusedError
from kb_recall.hook.outlet import Outlet
from kb_recall.hosts.event import Event, EventKind
from kb_recall.hosts.payload import text
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.reply import SILENCE, Reply, Verdict
from kb_recall.index.database import Index
from kb_recall.safe_text import clipped, inert
from kb_recall.store.home import Home
from kb_recall.store.project import Project, find_project, require_project
from kb_recall.store.settings import as_type_of

REWRITING_TOOLS = ("update_readme", "update_feature_index", "promote_memory")
SAVING_TOOLS = ("save_memory", "report_miss")
FLAGS = ("confirm", "append", "to_project", "guard", "always")
MAX_QUESTION_CHARS = 9000


def answer(home: Home, host: Host, event: Event, outlet: Outlet) -> None:
    event = event._replace(call=event.call._replace(arguments=tool_arguments.plain(event.call.arguments)))
    project = find_project(home, event.cwd)
    if event.kind is EventKind.AFTER_TOOL and project:
        _note_what_was_shown(project, event)
    if event.kind is EventKind.BEFORE_TOOL:
        outlet.prepare(host.printed(event, _question_without_diff(home, host, event)))
        outlet.prepare(host.printed(event, _before_call(home, project, host, event)))


def _before_call(home: Home, project: Project | None, host: Host, event: Event) -> Reply:
    if event.turn and not host.can_ask and (denial := _confirmed_unasked(home, event)):
        return Reply(Verdict.DENY, denial)
    _announce(home, host, event)
    if not _will_ask(home, host):
        return SILENCE
    question = inert("\n".join(_questions(home, project, event)))
    if not question:
        return SILENCE
    return Reply(Verdict.ASK, clipped(question, MAX_QUESTION_CHARS, "\n… and more, too long to show here."))


def _announce(home: Home, host: Host, event: Event) -> None:
    caller = calls.Caller(
        event.cwd,
        event.session,
        call=event.call.id if host.names_calls else "",
        will_ask=_will_ask(home, host),
        starts_server_elsewhere=host.starts_server_elsewhere,
    )
    try:
        calls.announce(home, event.call.tool, event.call.arguments, caller)
    except OSError:
        pass


def _question_without_diff(home: Home, host: Host, event: Event) -> Reply:
    """For when the hook fails or runs late: a rewrite must not go through unasked."""
    needs_yes = any(_is_set(event, flag) for flag in ("confirm", "guard", "always"))
    if needs_yes and _will_ask(home, host):
        return Reply(Verdict.ASK, f"recall could not work out what this {event.call.tool} call would change. Allow it?")
    return SILENCE


def _confirmed_unasked(home: Home, event: Event) -> str:
    """Where the host has no dialog, the yes comes in the chat: the turn that proposes a rewrite cannot confirm it."""
    if event.call.tool not in REWRITING_TOOLS or not home.setting("ask_before_rewrites"):
        return ""
    try:
        diff = "\n".join(
            _diff(require_project(home, event.cwd, text(event.call.arguments, "project").strip()), event)[1:]
        )
    except RefusedError:
        return ""  # the server refuses it too
    conversation = Conversation(home, event.session, event.agent)
    with conversation as context:
        is_new = diff and context and context.proposed_in.setdefault(checksum(diff), event.turn) == event.turn
        conversation.save()
    step = "recall: not written. Show the user this diff and end your turn. Confirm it once they have said yes."
    return clipped(inert(f"{step}\n{diff}"), MAX_QUESTION_CHARS) if is_new and _is_set(event, "confirm") else ""


def _will_ask(home: Home, host: Host) -> bool:
    return host.can_ask and bool(home.setting("ask_before_rewrites"))


def _is_set(event: Event, flag: str) -> bool:
    """As the server will read it, which takes "true" and 1 as well. What is unclear counts as set."""
    try:
        return bool(as_type_of(False, event.call.arguments.get(flag) or False))
    except ValueError:
        return str(event.call.arguments[flag]).lower() not in ("f", "n")


def _questions(home: Home, here: Project | None, event: Event) -> list[str]:
    given = event.call.arguments
    questions = []
    names = [name.strip() for name in text(given, "project").split(",") if name.strip()]
    is_all = names == ["all"] or (here is None and not names)
    try:
        projects = [] if is_all else [require_project(home, event.cwd, name) for name in names or [""]]
    except RefusedError:
        return []  # the server refuses it too
    others = [each.name for each in projects if here is None or each.name != here.name]
    if is_all or others:
        questions.append(
            f"recall: {event.call.tool} reaches outside this project, into {', '.join(others) or 'every project'}."
        )
    kinds = {"guard": "a guard, which stops a matching edit or command once", "always": "always-on, in every context"}
    if made := [meaning for flag, meaning in kinds.items() if _is_set(event, flag)]:
        questions.append(f"recall: this makes a note {' and '.join(made)}.")
        shown = ("id", "content", "files", "commands", "keywords")
        questions += [f"{name}: {given[name]}" for name in shown if given.get(name)]
    elif projects and (guard := _guard_at_stake(projects[0], event)):
        questions.append(f"recall: this changes or retires the guard {guard}")
    if event.call.tool in REWRITING_TOOLS and _is_set(event, "confirm") and projects:
        questions += _diff(projects[0], event)
    return questions


def _guard_at_stake(project: Project, event: Event) -> str:
    """What took the person's yes to make takes it to undo."""
    ids, content = [], text(event.call.arguments, "content")
    if event.call.tool == "save_memory" and any(word in content.lower() for word in ("supersedes:", "resolved:")):
        from kb_recall.store.files import plain_newlines
        from kb_recall.store.note import RETIRING, NoteText

        ids = [target for kind, target in NoteText.parse(plain_newlines(content)).links if kind in RETIRING]
    if event.call.tool == "update_memory" and event.call.arguments.keys() - {"id", "still_true"}:
        ids.append(text(event.call.arguments, "id").lower().strip("[]").removeprefix("id:").rpartition("/")[2])
    guards = Index(project, hurried=True).notes.guards() if ids else []
    at_stake = (each for each in guards if each.id.startswith(tuple(filter(None, map(str.strip, ids)))))
    return next((f"[id:{each.id}] {each.title}" for each in at_stake), "")


def _diff(project: Project, event: Event) -> list[str]:
    from kb_recall.changes.tool_plans import plan_for

    index = Index(project, hurried=True)
    plan = plan_for(index, event.call.tool, event.call.arguments | {flag: _is_set(event, flag) for flag in FLAGS})
    return [f"recall: change the KB of {project.name} like this?", plan.diff()] if plan.needs_review else []


def _note_what_was_shown(project: Project, event: Event) -> None:
    """What the model just wrote or loaded is not delivered to it again."""
    if event.call.tool in SAVING_TOOLS:
        keys = [part.partition("]")[0] for part in event.call.output.split("[id:")[1:2]]
    elif event.call.tool == "load_feature_context":
        keys = _loaded(project, event.call.output.replace("\\n", "\n"))  # hosts pass a result on in many encodings
    else:
        return
    conversation = Conversation(project.home, event.session, event.agent)
    with conversation as context:
        if context:
            context.seen = list(dict.fromkeys(context.seen + keys))
            if event.call.tool in SAVING_TOOLS:
                reminders.note_save(context)
            conversation.save()


def _loaded(project: Project, output: str) -> list[str]:
    index, keys = Index(project, hurried=True), []
    for part in output.split("</recall>")[:-1]:
        whole = part.partition("\nTitles only:")[0]
        keys += [line.partition("]")[0] for line in whole.split("\n- [id:")[1:]]
        kb = whole.partition(f'"{project.name}/')[2].partition('"')[0].rstrip("\\")
        keys += [item.digest for item in index.items.typed_in(kb) if item.source in whole]
    return keys
