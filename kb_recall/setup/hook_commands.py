"""The command lines of our hooks: writing them, and telling them from other tools'."""

import os
import re
import shlex
import sys
from collections.abc import Mapping

from kb_recall import bundled, hosts

# Every command that we have ever installed ends in one of these, wherever the program is.
_OUR_ENDING = re.compile(
    rf"""
    (?: ^ | [\s/\\'"] )
    (?: recall (?:\.exe)? ['"]? [ ] hook [ ] (?:{"|".join(hosts.NAMES)})
      | recall (?:\.exe)? ['"]? [ ] prompt          # kb-recall 0.3.0
      | recall-copilot-hook (?:\.exe)? ['"]?        # kb-recall 0.3.0
    )
    (?: [ ] \w+ )? \s* $
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_ours(command: str) -> bool:
    return bool(_OUR_ENDING.search(command))


def relaying(arguments: list[str], variables: Mapping[str, str]) -> str:
    """`-IS` keeps Python from looking at the environment and at installed packages, which is most of its start.

    The script's path holds Python's version, which an upgrade may change. Python would then exit with 2, and hosts take
    that for a veto. So the plain command, whose path stays, comes after it.
    """
    script = str(bundled.PACKAGE / "hook" / "launch.py")
    relay = _shell_line([sys.executable, "-IS", script, *arguments], variables)
    return f"{relay} || {plain(arguments, variables)}"


def plain(arguments: list[str], variables: Mapping[str, str]) -> str:
    return _shell_line([_program(), "hook", *arguments], variables)


def for_powershell(arguments: list[str], variables: Mapping[str, str]) -> str:
    assignments = [f"$env:{name} = {_powershell_quoted(value)};" for name, value in variables.items()]
    return " ".join([*assignments, "&", _powershell_quoted(_program()), "hook", *arguments])


def without_shell(plain_command: str) -> tuple[list[str], dict[str, str]]:
    """The words and the variables that `plain` made it from."""
    words = shlex.split(plain_command)
    variables = {}
    if words[0] == "env":
        words.pop(0)
        while assignment := re.fullmatch(r"(\w+)=(.*)", words[0]):
            variables[assignment[1]] = assignment[2]
            words.pop(0)
    return words, variables


def _shell_line(words: list[str], variables: Mapping[str, str]) -> str:
    if not variables:
        return shlex.join(words)
    assignments = [f"{name}={value}" for name, value in variables.items()]
    return shlex.join(["env", *assignments, *words])


def _program() -> str:
    return bundled.executable("recall").replace(os.sep, "/")  # Git Bash eats backslashes


def _powershell_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
