"""Commands that show a diff, and what they compare."""

import re
from typing import NamedTuple

from kb_recall.shell.options import GIT_VALUED, Arguments, program_name

MAX_LINE_CHARS = 5000
_PROGRAMS = ("git", "gh", "glab")
_FORGE_DIFFS = {"gh": ["pr", "diff"], "glab": ["mr", "diff"]}
_LISTING_OPTIONS = ("--name-only", "--name-status", "--stat", "--numstat", "--compact-summary", "--raw")
_PATCH_OPTIONS = ("-p", "-u", "--patch")
_SHOWING_NO_FILES = ("--no-index", "--no-patch", "-s", "--quiet", "--help", "-h")
_DIFF_VALUED = "-n -S -G -O --max-count --author --since --until --grep --output"
_FORGE_VALUED = "-R --repo --color -e --exclude --json -q --jq"
_SUBSTITUTION = re.compile(r"\$\([^()]*\)|`[^`]*`")
_COMMAND_ENDS = re.compile(r"[;&|\n()`]|\d?>")


class DiffCommand(NamedTuple):
    verb: str  # git's; empty where a forge is asked for a pull request's diff
    revisions: list[str]  # for a forge, the pull request's number, branch or address
    paths: list[str]  # after `--`
    lists_files: bool  # in place of a patch, or beside it
    repository: str = ""  # the forge's name for it, if one was given

    @property
    def is_of_uncommitted_work(self) -> bool:
        return self.verb == "diff" and self.revisions in ([], ["HEAD"])


def seemingly_in(line: str) -> list[DiffCommand]:
    """Without the parser, so quoted text may pass for a command."""
    if not any(program in line for program in _PROGRAMS):
        return []
    found = []
    for part in _commands_in(line[:MAX_LINE_CHARS]):
        words = part.replace('"', "").replace("'", "").split()
        start = next((at for at, word in enumerate(words) if program_name(word) in _PROGRAMS), None)
        if start is not None and (command := read(words[start:])):
            found.append(command)
    return found


def _commands_in(line: str) -> list[str]:
    """A substitution is a command of its own, and the command around it goes on after it."""
    lines = [_SUBSTITUTION.sub("", line), *_SUBSTITUTION.findall(line)]
    return [command for each in lines for command in _COMMAND_ENDS.split(each)]


def read(words: list[str]) -> DiffCommand | None:
    """`words` are one command's, from its program on."""
    program = program_name(words[0])
    if program == "git":
        return _of_git(Arguments(words[1:], GIT_VALUED, leading=True).operands)
    if program in _FORGE_DIFFS:
        return _of_forge(program, Arguments(words[1:], _FORGE_VALUED))
    return None


def _of_git(words: list[str]) -> DiffCommand | None:
    if not words:
        return None
    verb = words[0]
    dashes = words.index("--") if "--" in words else len(words)
    arguments = Arguments(words[1:dashes], _DIFF_VALUED)
    lists_files = arguments.has(*_LISTING_OPTIONS)
    if verb == "log":
        is_of_a_branch = any(".." in operand for operand in arguments.operands)
        shows_files = is_of_a_branch and (lists_files or arguments.has(*_PATCH_OPTIONS))
    else:
        shows_files = verb in ("diff", "show", "diff-tree")
    if not shows_files or arguments.has(*_SHOWING_NO_FILES):
        return None
    return DiffCommand(verb, arguments.operands, words[dashes + 1 :], lists_files)


def _of_forge(program: str, arguments: Arguments) -> DiffCommand | None:
    action = arguments.operands[:2]
    views_files = action == ["pr", "view"] and "files" in arguments.value("--json", default="").lower().split(",")
    if action != _FORGE_DIFFS[program] and not views_files:
        return None
    named = arguments.operands[2:3]
    repository = arguments.value("-R", "--repo", default="")
    if named and (address := re.match(r"https?://[^/]+/(.+?)/(?:pull|-/merge_requests)/", named[0])):
        repository = address[1]
    return DiffCommand("", named, [], views_files or arguments.has("--name-only"), repository)
