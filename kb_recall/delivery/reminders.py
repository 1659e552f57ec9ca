"""Nudging a model that has gone a long time without saving."""

from contextlib import suppress

from kb_recall.delivery.conversation import Context
from kb_recall.store import marks
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import Project

SAVE = "Nothing has been saved for a while. If you learned something the code cannot tell, call save_memory now."
COMMITTED = "If this commit rests on something the code cannot tell, call save_memory now."
MISS = "If the user had to correct something that the KB should have told you, call report_miss."


def record_save_of_unknown_conversation(project: Project) -> None:
    """Every conversation counts it as its own. They see that the file has changed; what it holds means nothing."""
    with suppress(OSError):
        marks.append(_save_stamp_path(project), ".")


def _save_stamp_path(project: Project) -> str:
    """Touched by a save that came from no known conversation, such as one from the command line."""
    return project.cache("saved")


def note_save(context: Context) -> None:
    context.counts = {"miss": context.counts.get("miss", 0), "saved": 1}


def after_prompt(project: Project, context: Context) -> list[str]:
    _notice_other_saves(project, context)
    due = []
    if _is_due(context, "prompts", project.home.setting("save_reminder_prompts")):
        due.append(SAVE)
    if _is_due(context, "miss", project.home.setting("miss_reminder_prompts")):
        due.append(MISS)
    return due


def after_tool_call(project: Project, context: Context, moment: str) -> list[str]:
    """Hosts report a call before it, after it or both, so each `moment` has its own count."""
    _notice_other_saves(project, context)
    if not _is_due(context, moment, project.home.setting("save_reminder_tool_calls")):
        return []
    context.counts = {name: count for name, count in context.counts.items() if name in ("miss", "prompts")}
    return [SAVE]


def after_command(project: Project, context: Context, commands: list[list[str]]) -> list[str]:
    """One reminder for a run of commits with no save, and none for a commit that follows a save."""
    if not any(map(_is_commit, commands)) or not project.home.setting("save_reminder_on_commit"):
        return []
    if context.counts.pop("saved", 0) or context.counts.get("committed"):
        return []
    context.counts["committed"] = 1
    return [COMMITTED]


def _is_commit(command: list[str]) -> bool:
    program, *words = command
    while words[:1] in (["-C"], ["-c"]):
        del words[:2]
    return program == "git" and words[:1] == ["commit"]


def _notice_other_saves(project: Project, context: Context) -> None:
    stamp = file_stamp(_save_stamp_path(project)) or "never"
    if context.last_save not in ("", stamp):
        note_save(context)
    context.last_save = stamp


def _is_due(context: Context, counter: str, every: int) -> bool:
    context.counts[counter] = context.counts.get(counter, 0) + 1
    return bool(every) and context.counts[counter] % every == 0
