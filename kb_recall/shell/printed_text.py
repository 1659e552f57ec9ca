"""Commands that only pass on what was written elsewhere, as `cat ci.log` does, and the text that they pass on."""

from __future__ import annotations

import glob
import os
import re
from itertools import islice
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.shell import failure_signs, printed
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.shell.programs import COPIERS, FOLDER_CHANGERS, INTERPRETER, MOVERS, REMOVERS

if TYPE_CHECKING:
    from kb_recall.shell.effects import Command, Effects

MOST_PRINTED_FILES = 10
_HANDLING_FILES = frozenset({*FOLDER_CHANGERS, *REMOVERS, *MOVERS, *COPIERS, "mkdir", "touch", "chmod", "ls"})
# Beside `mentions.READERS`: these pass on what was written elsewhere, or print nothing.
_RUNNING_NOTHING = frozenset(
    {*_HANDLING_FILES, "popd", "pwd", "sleep", "date", "["}
    | {"export", "set", "unset", "read", "false", "exit", "wait", "kill", "ps", "fd", "yq", "paste", "fold", "base64"}
    | {"zcat", "zgrep", "gzip", "gunzip", "unzip", "tar", "journalctl", "dmesg", "curl", "wget", "gh", "glab", "recall"}
    | {"gc", "sls", "select-object", "out-string", "sqlite3", "tmux", "hg", "jj", "svn", "find", "source", "."}
    | {"iconv", "dos2unix", "expand", "fmt", "pr", "rev", "col", "ansi2txt", "batcat", "zless", "xmllint"}
    | {"bzcat", "xzcat", "zstdcat", "lz4cat", "xz", "zstd", "bzip2"}
)
_ASKING_ABOUT_ITSELF = (["--version"], ["--help"], ["version"])
_KEEPERS_OF_LOGS = ("docker", "docker-compose", "podman", "kubectl", "aws")
_GIT_VERBS_WITH_HOOKS = ("commit", "push", "merge", "rebase", "bisect")
_MAY_PRINT_A_FILE = r"\b(?:cat|bat|nl|less|more|head|tail|e?grep|rg|sed|awk|diff)\b"
_NAMES_A_LOG = r"\.log\b|^logs$|^--log"


def only_prints(words: list[str]) -> bool:
    """Any program that is not known may be a runner, or a script that starts one."""
    from kb_recall.shell import mentions, wrappers  # only a line with signs needs these
    from kb_recall.shell.words import Word

    program = program_name(words[0])
    if program == "git":
        verb = Arguments(words[1:], GIT_VALUED, leading=True).operands[:1]
        return not any(each in _GIT_VERBS_WITH_HOOKS for each in verb)
    if program in _RUNNING_NOTHING or mentions.reading(words) or words[1:] in _ASKING_ABOUT_ITSELF:
        return True
    if wrappers.script_words([Word(word) for word in words]):
        return True  # as `bash -c`, whose script is among the line's commands
    if re.fullmatch(INTERPRETER, program) and any(map(_reads_a_file, words[1:])):
        return True
    return "logs" in words[1:] and (words[1] == "logs" or program in _KEEPERS_OF_LOGS)


def _reads_a_file(code: str) -> bool:
    return any(call in code for call in ("open(", "read_text(", "readFile"))


def lines_of_files(effects: Effects) -> set[str]:
    """As in `make && cat old.log`. A file that the line wrote holds its own output."""
    written = {place.path for place in effects.written}
    printing = [command for command in effects.commands if only_prints(command.words)]
    files = [path for command in printing for path in _files_of(command) if path not in written]
    return {line for path in files[:MOST_PRINTED_FILES] for line in printed.lines_of(printed.kept_in(path))}


def ends_with_a_log_from_elsewhere(effects: Effects) -> bool:
    """One that cannot be compared with the output, as a CI run's or a container's cannot."""
    for command in reversed(effects.commands):
        if not only_prints(command.words):
            break
        names_a_log = any(re.search(_NAMES_A_LOG, word) for word in command.words[1:])
        if names_a_log and program_name(command.words[0]) not in _HANDLING_FILES and not _files_of(command):
            return True
    return False


def left_out_of(output: str, line: str, cwd: str) -> str:
    """What a line that only prints files has to say for itself, as when one of them is missing."""
    if not re.search(_MAY_PRINT_A_FILE, line):  # the parser is slow to load
        return output
    effects = shell.read(line, cwd)
    if not all(only_prints(command.words) for command in effects.commands):
        return output
    quoted = lines_of_files(effects)
    return "\n".join(each for each in printed.lines_of(output) if not is_among(each, quoted))


def is_among(line: str, lines: set[str]) -> bool:
    """`grep` and `cat -n` put a file's name or a number before it."""
    unnumbered = re.sub(r"^(?:[^\s:]+:)?(?:\d+[:\t-])?\s*", "", line)
    return not lines.isdisjoint((line, unnumbered, failure_signs.without_label(line)))


def _files_of(command: Command) -> list[str]:
    paths: list[str] = []
    for word in [*command.words[1:], *command.input_files]:
        path = os.path.join(command.cwd, word)
        if "*" in os.path.basename(word) and "*" not in os.path.dirname(word):
            paths += islice(glob.iglob(glob.escape(path).replace("[*]", "*")), MOST_PRINTED_FILES)
        else:
            paths.append(path)
    return [os.path.normpath(path) for path in paths if os.path.isfile(path)]
