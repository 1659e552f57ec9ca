"""Every key of config.json that has a default: its value, and what it does."""

TRUNKS = ["main", "master", "develop", "dev", "trunk", "release/*"]

SETTINGS: dict[str, tuple[object, str]] = {
    "username": ("", "The name on your notes. Empty means git's `user.name`."),
    "trunk_branches": (TRUNKS, "Branches that use `_project`, besides the remote's default. `*` may end a name."),
    "opening": (True, "Deliver the KB when a conversation starts or the branch changes."),
    "opening_chars": (8000, "The opening's budget. The host's cap applies too."),
    "subagent_opening": (True, "Deliver warnings and rules to each subagent."),
    "always_notes": (True, "Deliver always-on notes in every fresh context."),
    "match_prompts": (True, "Deliver notes whose wording matches a prompt."),
    "match_files": (True, "Deliver notes about a file that is read or edited."),
    "match_commands": (True, "Deliver notes whose pattern matches a command."),
    "match_keywords": (True, "Deliver notes whose keyword is in a prompt, path or command."),
    "match_failures": (True, "Deliver notes that match an error, or suggest saving one."),
    "arrivals": (True, "Deliver notes that came by a pull or a hand edit with the next prompt."),
    "guards": (True, "Let a guard stop a matching edit or command, once per context."),
    "offers": (True, "Offer, once, a KB for a new branch and the finishing of a merged one."),
    "status_line": (True, "Show you which KB was delivered."),
    "save_reminder_prompts": (8, "Remind the model to save after this many prompts without a save. 0 is never."),
    "save_reminder_tool_calls": (70, "The same, counted in reads, edits and commands."),
    "save_reminder_on_commit": (True, "The same, after a commit."),
    "miss_reminder_prompts": (16, "Remind the model to report misses after this many prompts. 0 is never."),
    "ask_before_rewrites": (True, "Put rewrites, guards, always-on notes and other projects to you first."),
    "auto_check": (True, "Look for stale notes in the background when a conversation starts on changed code."),
    "block_idle": (True, "Stop the first prompt into a large, idle conversation."),
    "idle_minutes": (60, "How long idle counts as idle."),
    "idle_tokens": (100_000, "How large counts as large."),
    "warn_cold": (True, "Tell you when a large conversation's prompt cache has expired."),
    "warn_tokens": (250_000, "Tell you when a conversation passes this size. 0 is never."),
    "warn_step_tokens": (50_000, "Tell you again after this much more."),
    "semantic_model": ("", "The embedding model's folder, set by `recall setup --semantic`."),
}

# Stored as {"<project path>": value}, under the key given first.
PROJECT_SETTINGS: dict[str, tuple[str, object, str]] = {
    "issue_tracker": ("issue_trackers", "", "Where tickets live, such as `jira`, `github` or `none`."),
    "auto_sync": ("auto_sync", False, "Pull when a conversation starts and push after writes, in the background."),
}

_TRUTH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def as_type_of(default: object, value: object) -> object:
    """`value`, which may have been typed as text, in the type of its default. Raises ValueError."""
    text = str(value).strip()
    if isinstance(default, bool):
        if text.lower() not in _TRUTH:
            raise ValueError("true or false")
        return _TRUTH[text.lower()]
    if isinstance(default, int):
        digits = "0" if _TRUTH.get(text.lower()) is False else text.removesuffix(".0").replace("_", "")
        if not digits.isdecimal():
            raise ValueError("a whole number, in digits only")
        return int(digits)
    if isinstance(default, list):
        return [str(item).strip() for item in (value if isinstance(value, list) else text.split(",")) if item]
    return text
