"""Whether a line that exited 0 has failed all the same, as `pytest | tail` and `make || true` may."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.shell import failure_signs, printed, printed_text

if TYPE_CHECKING:
    from kb_recall.shell.effects import Command

HIDES_STATUS = re.compile(r"\|\|?|;|\n")  # the status is then a later command's
_GOES_ON_AFTER_FAILURE = r"\|\||;|\n"
_IN_COMMIT_OR_DIFF = r"(?:[ +@]|-(?!-- FAIL)|Author:|Date:|Merge:|index |\w+ file ).*|$"
_COMMIT_OR_DIFF = rf"(?m)^(?:commit [0-9a-f]{{7}}|diff --git ).*(?:\n(?:{_IN_COMMIT_OR_DIFF}))*"


def is_shown(line: str, output: str, cwd: str) -> bool:
    """The output is looked at first, since most has no sign, and the parser is slow to load."""
    lines = printed.lines_of(_without_git_history(output))
    signs = _signs_in(lines, is_status_hidden=bool(HIDES_STATUS.search(line.strip())))
    if not signs:
        return False
    effects = shell.read(line, cwd)
    running = [command for command in effects.commands if not printed_text.only_prints(command.words)]
    if not running:
        return False
    if _would_stop_at_failure(line, running) and printed_text.ends_with_a_log_from_elsewhere(effects):
        return False
    quoted = printed_text.lines_of_files(effects)
    return any(not _is_quoted(sign, quoted, line) for sign in signs)


def _would_stop_at_failure(line: str, running: list[Command]) -> bool:
    """As `npm install && gh run view --log | tail` would."""
    return not re.search(_GOES_ON_AFTER_FAILURE, line.strip()) and not any(command.is_piped for command in running)


def _without_git_history(output: str) -> str:
    """A commit's message or a diff may quote a failure, as in `make && git show`."""
    if "\nAuthor: " not in output and "diff --git " not in output:
        return output
    return re.sub(_COMMIT_OR_DIFF, "", printed.without_escapes(printed.ends(output, printed.END_CHARS)))


def _is_quoted(sign: str, lines_of_files: set[str], line: str) -> bool:
    """From a file, or from the line itself, as by `echo` or `git commit -m`."""
    bare = failure_signs.without_label(sign)
    is_typed = " " in bare and bare in line  # a lone FAIL is as likely to be what `grep` looks for
    return is_typed or printed_text.is_among(sign, lines_of_files)


def _signs_in(lines: list[str], *, is_status_hidden: bool) -> set[str]:
    """An error counts only where the status does not speak against it, and no word of a pass comes after it."""
    found = failure_signs.positions(failure_signs.VERDICTS, lines)
    if is_status_hidden and (errors := failure_signs.positions(failure_signs.ERRORS, lines)):
        last_pass = max(failure_signs.positions(failure_signs.PASSES, lines), default=-1)
        found |= {at for at in errors if at > last_pass}
    return {lines[at] for at in found}
