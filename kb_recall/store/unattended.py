"""Whether a run has nobody at the keyboard, and on whose behalf it then writes."""

from collections.abc import Mapping

AGENT = "RECALL_AGENT"  # names the agent of an unattended run, and is set in no other
# Who started the job: on GitHub, GitLab, Buildkite, CircleCI and Azure.
ACTORS = ("GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILDKITE_BUILD_CREATOR", "CIRCLE_USERNAME", "BUILD_REQUESTEDFOR")
_CLAUDE_CODE = "Claude Code"
# What each agent sets for the commands that it runs.
_AGENTS_BY_SIGN = {
    "CLAUDECODE": _CLAUDE_CODE,
    "CODEX_THREAD_ID": "Codex",
    "GEMINI_CLI": "Gemini CLI",
    "COPILOT_CLI": "Copilot",
}


def is_unattended(variables: Mapping[str, str]) -> bool:
    """`variables` are a project's `ci_variables`."""
    return is_ci(variables) or AGENT in variables


def is_ci(variables: Mapping[str, str]) -> bool:
    return variables.get("CI", "").strip().lower() not in ("", "0", "false", "no", "off")


def is_claude_attended(environment: Mapping[str, str]) -> bool:
    if "CLAUDE_CODE_SESSION_ATTENDED" in environment:
        return environment["CLAUDE_CODE_SESSION_ATTENDED"] != "0"
    is_headless = environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return not is_headless


def agent_in(environment: Mapping[str, str]) -> str:
    """The agent that started this process, if it runs unattended."""
    if environment.get(AGENT):
        return environment[AGENT]
    if not is_claude_attended(environment):
        return _CLAUDE_CODE
    if not is_ci(environment):
        return ""
    return next((name for sign, name in _AGENTS_BY_SIGN.items() if sign in environment), "")


def author_in(variables: Mapping[str, str]) -> str:
    """The CI's actor, or else the agent. Empty if there is neither."""
    return next((variables[name] for name in (*ACTORS, AGENT) if name in variables), "")
