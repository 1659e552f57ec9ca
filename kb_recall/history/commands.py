"""What is kept of a shell command: not recall's own part of it, and not the files that it writes or prints."""

from __future__ import annotations

import re

SEARCHED_CHARS = 5000
_STARTS_A_COMMAND = r"""
    (?: ^ | [;&|(`] | \b(?:do|then|else)\b | sh\ -l?c ) [ \t]*+
    (?: (?:\w+=\S*+ | env|time|exec|command|uvx?|run|pipx|timeout|xargs | -\S++ | \d++s?) [ \t]++ )*+
    ["']? (?:[^\s;&|]*[/\\])?
"""
_OUR_COMMAND = re.compile(
    _STARTS_A_COMMAND + r"""(?:recall(?:\.exe)? | python[\d.]*\ -m\ kb_recall) ["']? [ \t]++ [a-z-]""",
    re.VERBOSE | re.MULTILINE,
)
# After a pipe, such a program only filters what another one printed.
_PRINTS_A_FILE = re.compile(
    r"(?:^|[;&(]|\|\||\b(?:do|then)\b)[ \t]*+(?:cat|bat|head|tail|sed|awk|nl|jq|grep|rg|diff|git (?:show|diff))"
    r"[ \t]++[^<>\s]",
    re.MULTILINE,
)
_DOCUMENT = re.compile(
    r"""^(?P<line>[^\n]*?(?<!<)<<-?[ \t]*['"\\]?(?P<end>[A-Za-z_][\w.-]*+)[^\n]*+)\n.*?(?:^[ \t]*(?P=end)$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_WRITES_A_FILE = re.compile(r"\btee\b|(?<!\$\()\bcat\b[^;&|]*>")
_STATEMENT = re.compile(r"""(?:'[^']*+'?|"(?:\\.|[^"\\])*+"?|\\.|(?!&&|\|\|)[^;\n])++""", re.DOTALL)
_ONLY_SETS_THE_SCENE = re.compile(r"(?:cd|export|echo|printf|for|done|fi)\b|\w+=(?:\S*|[\"'].*[\"'])$", re.DOTALL)
_REPORTS_AN_ERROR = re.compile(
    r"^(?:[\w./-]+: .*(?:not found|No such file|denied|[Cc]annot|error|failed).*"
    r"|(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\])?|fatal|panic):.*|(?:FAIL|ERROR|--- FAIL|npm ERR|E  ).*)",
    re.MULTILINE,
)


def runs_recall(command: str) -> bool:
    return "recall" in command and bool(_OUR_COMMAND.search(command, 0, SEARCHED_CHARS))


def without_recall(command: str) -> str:
    """Its other statements. Empty if those only led up to recall's."""
    statements = [each.strip(" \t&|") for each in _STATEMENT.findall(_DOCUMENT.sub(r"\g<line>", command))]
    others = [each for each in statements if each and not runs_recall(each)]
    return "; ".join(each for each in others if not _ONLY_SETS_THE_SCENE.match(each))


def without_written_files(command: str) -> str:
    """A here-document stays where it is a commit's message or a script to run."""
    if "<<" not in command:
        return command
    return _DOCUMENT.sub(_unless_written, command)


def _unless_written(document: re.Match[str]) -> str:
    return document["line"] if _WRITES_A_FILE.search(document["line"]) else document[0]


def prints_a_file(command: str) -> bool:
    return bool(_PRINTS_A_FILE.search(command, 0, SEARCHED_CHARS))


def only_errors(output: str) -> str:
    """The lines that have the form of a program's complaint, for output that has other things in it too."""
    return "\n".join(_REPORTS_AN_ERROR.findall(output))
