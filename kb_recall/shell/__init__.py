"""What a shell line runs and writes.

The parser takes about as long to import as a whole hook takes to run. So `glance` says whether a line can matter, and
only then is it read.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb_recall.shell.glance import Glance, checkout_root

if TYPE_CHECKING:
    from kb_recall.shell.effects import Effects

MAX_CHARS = 20_000  # of a line or a prompt, searched for notes that are not guards
MAX_SKIMMED_CHARS = 5000  # each word costs a look at the disk
MAX_PARSED_CHARS = 5000  # in this process; see `isolation`
_last_read: dict[tuple[str, str], Effects] = {}
_NO_PROJECTS = ("/", "/dev", "/tmp")


def read(line: str, cwd: str) -> Effects:
    """The hook asks about one line several times, so the last answer is kept."""
    if (line, cwd) not in _last_read:
        _last_read.clear()
        _last_read[line, cwd] = _read(line.encode(errors="replace").decode().replace("\0", ""), cwd)
    return _last_read[line, cwd]


def forget_last_line() -> None:
    """What a line does depends on the disk and the environment, which change between events."""
    _last_read.clear()


def _read(line: str, cwd: str) -> Effects:
    from kb_recall.shell.walker import effects_of

    effects = effects_of(line, cwd, MAX_PARSED_CHARS)
    if not effects.was_too_long_to_parse:
        return effects
    from kb_recall.shell.isolation import effects_read_apart

    return effects_read_apart(line, cwd) or effects


def commands(line: str) -> list[list[str]]:
    """The words of each command in `cd x && CI=1 timeout 5 npm test`, without what only leads up to its program."""
    return [command.words for command in read(line, ".").commands]


def folders_entered(line: str, cwd: str) -> list[str]:
    """The absolute folders that a line's commands run in, or that hold the files it writes.

    For a line that plainly stays within the checkout around `cwd`, that is only `cwd`.
    """
    start = Glance(line[:MAX_SKIMMED_CHARS])
    named = start.folders(cwd).difference(_NO_PROJECTS)
    is_plain = len(line) <= MAX_SKIMMED_CHARS and not start.hides_folders()
    if is_plain and {_top(folder) for folder in named} <= {_top(cwd)}:
        return [cwd]
    effects = read(line, cwd)
    return effects.folders() if effects.is_complete else [*effects.folders(), *sorted(named)]


def _top(folder: str) -> str:
    """The root of the checkout around a folder, or else the folder."""
    return checkout_root(folder) or folder
