"""Programs that are known only to read, print or record the text that they are given."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.shell.options import GIT_VALUED, Arguments, is_option, program_name

PRINTERS = ("echo", "printf", "write-host", "write-output")
READERS = frozenset(
    {*PRINTERS, ":", "true", "logger", "tee", "cat", "tac", "bat", "head", "tail", "less", "more", "nl", "wc", "cut"}
    | {"grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "gsed", "awk", "gawk", "jq", "sort", "uniq", "tr", "column"}
    | {"ls", "tree", "find", "stat", "file", "du", "diff", "cmp", "comm", "od", "xxd", "hexdump", "strings", "test"}
    | {"which", "whereis", "type", "man", "basename", "dirname", "realpath", "readlink", "pgrep", "shellcheck"}
    | {"md5sum", "sha1sum", "sha256sum", "shasum", "pbcopy", "get-content", "select-string", "findstr", "test-path"}
)
# What makes one of them do more than that.
_SED_RUNS = re.compile(r"(?:^|[;\n{\d$/|#])[gipI\d ]{0,8}(?:e[gipI]*(?:[\s;}]|$)|w \S)")
_AWK_RUNS = re.compile(r'system\s*\(|\|&?\s*(?:getline|")|print[^;}]{0,200}[|>]')
_ACTING = {
    "sed": _SED_RUNS,
    "gsed": _SED_RUNS,
    "awk": _AWK_RUNS,
    "gawk": _AWK_RUNS,
    "find": re.compile(r"^-(?:exec|execdir|ok|okdir|delete)$"),
    "rg": re.compile(r"^--pre(?:=|$)"),
    "sort": re.compile(r"^--compress-program"),
    "man": re.compile(r"^-P|^--pager"),
    "less": re.compile(r"^\+.*!"),
    "printf": re.compile(r"^-v"),  # it sets a variable, which may be run
}
_SYSTEM_FOLDERS = ("/bin/", "/usr/", "/opt/homebrew/")
_GIT_READERS = ("add", "blame", "commit", "diff", "grep", "log", "ls-files", "shortlog", "show", "status")
_GIT_RUNS_A_PAGER = ("-O", "--open-files")
_MESSAGE_FILE_OPTIONS = ("-F", "--file", "--body-file", "--notes-file")
_READING_VERBS = ("recall save", "recall search", "recall explain", "recall miss", "gh search")
_RECORDERS = {
    "git": ("-m", "-am", "--message"),
    "hg": ("-m", "--message"),
    "jj": ("-m", "--message"),
    "svn": ("-m", "--message"),
    "gh": ("-t", "--title", "-b", "--body", "--notes", "--comment", "--search"),
    "glab": ("-t", "--title", "-d", "--description", "-m", "--message"),
}


class Reading(NamedTuple):
    head_words: int  # how many words name the program, as the two of `git commit`
    text_positions: list[int]  # of the words that are mere text to it
    reads_input_as_text: bool = True


def reading(words: list[str]) -> Reading | None:
    """None for a command that may act on any of its words."""
    if "/" in words[0] and not words[0].startswith(_SYSTEM_FOLDERS):  # `bin/test` is not the system's `test`
        return None
    program = program_name(words[0])
    if program in _ACTING and any(map(_ACTING[program].search, words[1:])):
        return None
    if program in READERS or (program == "command" and words[1:2] == ["-v"]):
        return Reading(1, list(range(1, len(words))))
    if " ".join([program, *words[1:2]]) in _READING_VERBS:
        return Reading(2, list(range(2, len(words))))
    if program in ("bash", "sh", "zsh") and words[1:2] == ["-n"]:  # it only checks the syntax
        return Reading(1, list(range(2, len(words))))
    if program in ("chmod", "cp"):
        return _handling(program, words)
    if program in _RECORDERS:
        return _recording(program, words)
    return None


def _handling(program: str, words: list[str]) -> Reading:
    """The files of `chmod` and the sources of `cp` are not run. A guard may well be about the mode or the target."""
    operands = [at for at in range(1, len(words)) if not is_option(words[at])]
    return Reading(1, operands[1:] if program == "chmod" else operands[:-1], reads_input_as_text=False)


def _recording(program: str, words: list[str]) -> Reading | None:
    """A program such as `git` or `gh`, which records a message and does not run it."""
    from_verb = Arguments(words[1:], GIT_VALUED, leading=True).operands
    if not from_verb:
        return None
    head_words = len(words) - len(from_verb) + 1
    after_head = range(head_words, len(words))
    messages = [at for at in after_head if _is_message(words, at, _RECORDERS[program])]
    if program == "git" and from_verb[0] in _GIT_READERS:
        if _has_option(from_verb, _GIT_RUNS_A_PAGER):
            return None
        texts = [at for at in after_head if at in messages or not _is_flag(words[at])]
        return Reading(head_words, texts)
    has_message_file = _has_option(from_verb, _MESSAGE_FILE_OPTIONS)
    if messages or has_message_file:
        return Reading(head_words, messages, reads_input_as_text=has_message_file)
    return None


def _is_message(words: list[str], at: int, message_options: tuple[str, ...]) -> bool:
    """As in `--message TEXT` or `--message=TEXT`."""
    if words[at - 1] in message_options:
        return True
    option, equals_sign, _ = words[at].partition("=")
    return bool(equals_sign) and option in message_options


def _has_option(words: list[str], options: tuple[str, ...]) -> bool:
    return any(word.startswith(options) for word in words)


def _is_flag(word: str) -> bool:
    """A guard may well be about one, such as `--no-verify`."""
    return is_option(word) and " " not in word and not word.startswith(("--grep=", "-S", "-G"))
