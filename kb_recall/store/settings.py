"""Every key of config.json that has a default: its value, and what it does."""

from typing import NamedTuple

SettingValue = bool | int | str | list[str]


class UserSetting(NamedTuple):
    default: SettingValue
    meaning: str


class ProjectSetting(NamedTuple):
    """Stored as {"<project path>": value}."""

    key: str  # in config.json
    default: SettingValue
    meaning: str


TRUNKS = ["main", "master", "develop", "dev", "trunk", "release/*"]

SETTINGS = {
    "username": UserSetting("", "The name on your notes. Empty means git's `user.name`, or else the CI's actor."),
    "trunk_branches": UserSetting(
        TRUNKS, "Branches that use `_project`, besides the remote's default. `*` may end a name."
    ),
    "opening": UserSetting(True, "Deliver the KB when a conversation starts or the branch changes."),
    "opening_chars": UserSetting(8000, "The opening's budget. The host's cap applies too."),
    "last_conversation": UserSetting(True, "Say in the opening where your last conversation on this work stopped."),
    "subagent_opening": UserSetting(True, "Deliver warnings and rules to each subagent."),
    "always_notes": UserSetting(True, "Deliver always-on notes in every fresh context."),
    "match_prompts": UserSetting(True, "Deliver notes whose wording matches a prompt."),
    "match_files": UserSetting(True, "Deliver notes about a file that is read or edited."),
    "match_commands": UserSetting(True, "Deliver notes whose pattern matches a command."),
    "match_keywords": UserSetting(True, "Deliver notes whose keyword is in a prompt, path or command."),
    "match_failures": UserSetting(True, "Deliver notes that match an error, or suggest saving one."),
    "arrivals": UserSetting(True, "Deliver notes that came by a pull or a hand edit with the next prompt."),
    "guards": UserSetting(True, "Let a guard stop a matching edit or command, once per context."),
    "offers": UserSetting(True, "Offer, once, a KB for a new branch and the finishing of a merged one."),
    "status_line": UserSetting(True, "Show you which KB was delivered."),
    "save_reminder_prompts": UserSetting(
        8, "Remind the model to save after this many prompts without a save. 0 is never."
    ),
    "save_reminder_tool_calls": UserSetting(70, "The same, counted in reads, edits and commands."),
    "save_reminder_on_commit": UserSetting(True, "The same, after a commit."),
    "miss_reminder_prompts": UserSetting(16, "Remind the model to report misses after this many prompts. 0 is never."),
    "ask_before_rewrites": UserSetting(True, "Put rewrites, guards, always-on notes and other projects to you first."),
    "auto_check": UserSetting(
        True, "Look for stale notes in the background when a conversation starts on changed code."
    ),
    "block_idle": UserSetting(True, "Stop the first prompt into a large, idle conversation."),
    "idle_minutes": UserSetting(60, "How long idle counts as idle."),
    "idle_tokens": UserSetting(100_000, "How large counts as large."),
    "warn_cold": UserSetting(True, "Tell you when a large conversation's prompt cache has expired."),
    "warn_tokens": UserSetting(250_000, "Tell you when a conversation passes this size. 0 is never."),
    "warn_step_tokens": UserSetting(50_000, "Tell you again after this much more."),
    "history": UserSetting(True, "Index past conversations and commit messages. Turning it off deletes the index."),
    "semantic_model": UserSetting("", "The embedding model's folder, set by `recall setup --semantic`."),
}

PROJECT_SETTINGS = {
    "issue_tracker": ProjectSetting("issue_trackers", "", "Where tickets live, such as `jira`, `github` or `none`."),
    "auto_sync": ProjectSetting(
        "auto_sync", False, "Pull when a conversation starts and push after writes, in the background."
    ),
}

_TRUTH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def as_type_of(default: object, value: object) -> SettingValue:
    """`value`, which may have been typed as text, in the type of its default. Raises ValueError."""
    text = str(value).strip()
    if isinstance(default, bool):
        return _as_truth(text)
    if isinstance(default, int):
        return _as_number(text)
    if isinstance(default, list):
        items = value if isinstance(value, list) else text.split(",")
        return [str(item).strip() for item in items if item]
    return text


def _as_truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError("true or false")
    return _TRUTH[text.lower()]


def _as_number(text: str) -> int:
    if _TRUTH.get(text.lower()) is False:  # a reminder may be set to `off`
        return 0
    digits = text.removesuffix(".0").replace("_", "")
    if not digits.isdecimal():
        raise ValueError("a whole number, in digits only")
    return int(digits)
