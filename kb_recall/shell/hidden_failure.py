"""Whether a line that exited 0 has failed all the same, as `pytest | tail` and `make || true` may."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.shell import failure_signs, printed
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.shell.programs import COPIERS, FOLDER_CHANGERS, INTERPRETER, MOVERS, REMOVERS

if TYPE_CHECKING:
    from kb_recall.shell.effects import Effects

MOST_PRINTED_FILES = 10
HIDES_STATUS = re.compile(r"\|\|?|;|\n")  # the status is then a later command's
# Beside `mentions.READERS`: these pass on what was written elsewhere, or print nothing.
_RUNNING_NOTHING = frozenset(
    {*FOLDER_CHANGERS, *REMOVERS, *MOVERS, *COPIERS, "popd", "pwd", "mkdir", "touch", "chmod", "sleep", "date", "["}
    | {"export", "set", "unset", "read", "false", "exit", "wait", "kill", "ps", "fd", "yq", "paste", "fold", "base64"}
    | {"zcat", "zgrep", "gzip", "gunzip", "unzip", "tar", "journalctl", "dmesg", "curl", "wget", "gh", "glab", "recall"}
    | {"gc", "sls", "select-object", "out-string", "sqlite3", "tmux", "hg", "jj", "svn", "find", "source", "."}
)
_IN_COMMIT_OR_DIFF = r"(?:[ +@]|-(?!-- FAIL)|Author:|Date:|Merge:|index |\w+ file ).*|$"
_COMMIT_OR_DIFF = rf"(?m)^(?:commit [0-9a-f]{{7}}|diff --git ).*(?:\n(?:{_IN_COMMIT_OR_DIFF}))*"
_KEEPERS_OF_LOGS = ("docker", "docker-compose", "podman", "kubectl", "aws")
_GIT_VERBS_WITH_HOOKS = ("commit", "push", "merge", "rebase", "bisect")


def is_shown(line: str, output: str, cwd: str) -> bool:
    """The output is looked at first, since most has no sign, and the parser is slow to load."""
    lines = printed.lines_of(_without_git_history(output))
    signs = _signs_in(lines, is_status_hidden=bool(HIDES_STATUS.search(line.strip())))
    if not signs:
        return False
    effects = shell.read(line, cwd)
    if all(_only_prints(command.words) for command in effects.commands):
        return False
    quoted = _lines_of_printed_files(effects)
    return any(not _is_quoted(sign, quoted, line) for sign in signs)


def _without_git_history(output: str) -> str:
    """A commit's message or a diff may quote a failure, as in `make && git show`."""
    if "\nAuthor: " not in output and "diff --git " not in output:
        return output
    return re.sub(_COMMIT_OR_DIFF, "", printed.without_escapes(printed.ends(output, printed.END_CHARS)))


def _is_quoted(sign: str, lines_of_files: set[str], line: str) -> bool:
    """From a file, or from the line itself, as by `echo` or `git commit -m`."""
    bare = failure_signs.without_label(sign)
    is_typed = " " in bare and bare in line  # a lone FAIL is as likely to be what `grep` looks for
    return is_typed or sign in lines_of_files or bare in lines_of_files


def _signs_in(lines: list[str], *, is_status_hidden: bool) -> set[str]:
    """An error counts only where the status does not speak against it, and no word of a pass comes after it."""
    found = failure_signs.positions(failure_signs.VERDICTS, lines)
    if is_status_hidden and (errors := failure_signs.positions(failure_signs.ERRORS, lines)):
        last_pass = max(failure_signs.positions(failure_signs.PASSES, lines), default=-1)
        found |= {at for at in errors if at > last_pass}
    return {lines[at] for at in found}


def _only_prints(words: list[str]) -> bool:
    """Any program that is not known may be a runner, or a script that starts one."""
    from kb_recall.shell import mentions, wrappers  # only a line with signs needs these
    from kb_recall.shell.words import Word

    program = program_name(words[0])
    if program == "git":
        verb = Arguments(words[1:], GIT_VALUED, leading=True).operands[:1]
        return not any(each in _GIT_VERBS_WITH_HOOKS for each in verb)
    if program in _RUNNING_NOTHING or mentions.reading(words):
        return True
    if wrappers.script_words([Word(word) for word in words]):
        return True  # as `bash -c`, whose script is among the line's commands
    if re.fullmatch(INTERPRETER, program) and any(map(_reads_a_file, words[1:])):
        return True
    return "logs" in words[1:] and (words[1] == "logs" or program in _KEEPERS_OF_LOGS)


def _reads_a_file(code: str) -> bool:
    return any(call in code for call in ("open(", "read_text(", "readFile"))


def _lines_of_printed_files(effects: Effects) -> set[str]:
    """As in `make && cat old.log`. A file that the line wrote holds its own output."""
    written = {place.path for place in effects.written}
    named = [
        os.path.normpath(os.path.join(command.cwd, word))
        for command in effects.commands
        if _only_prints(command.words)
        for word in command.words[1:]
    ]
    files = [path for path in named if path not in written and os.path.isfile(path)]
    return {line for path in files[:MOST_PRINTED_FILES] for line in printed.lines_of(printed.kept_in(path))}
