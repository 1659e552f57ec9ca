"""The files that a printed diff is about. Its paths are from the top of the repository."""

from __future__ import annotations

import re

from kb_recall.shell.printed import without_escapes

MAX_CHARS = 2_000_000
_GIT_HEADING = re.compile(r"^diff --git (.+)$", re.MULTILINE)
_OLD_AND_NEW = re.compile(r"^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)", re.MULTILINE)  # all that `glab` prints
_ONE_NAME = re.compile(r"^(?:rename from|rename to|copy to|diff --cc) (.+)$", re.MULTILINE)
_SIDE_PREFIX = re.compile(r"^[abciow]/")  # all but `a/` and `b/` come with the setting diff.mnemonicPrefix
_STAT_LINE = re.compile(r" (\S.*?)(?: \((?:new|gone|mode)[^)]*\))? +\|")
_RENAME = re.compile(r"(?P<start>[^{]*)\{(?P<old>[^{]*) => (?P<new>[^{]*)\}(?P<end>.*)")
_JSON_PATH = re.compile(r'"path": ?"([^"]+)"')
_MAX_LISTED_LINE_CHARS = 1000


def paths_in(output: str, *, lists_files: bool) -> list[str]:
    """Both names of a renamed file. With `lists_files`, a line that is no path may be taken for one."""
    output = without_escapes(output[:MAX_CHARS]).replace("\r\n", "\n")
    paths = _in_patch(output)
    if lists_files and not paths:
        paths = _JSON_PATH.findall(output) or _in_listing(output)
    return list(dict.fromkeys(paths))


def _in_patch(patch: str) -> list[str]:
    paths = []
    for names in _GIT_HEADING.findall(patch):
        # A name may hold spaces. Unless the file was renamed, the two are as long as each other.
        middle = len(names) // 2
        sides = _without_prefixes(names[:middle], names[middle + 1 :])
        if len(set(sides)) == 1:
            paths.append(sides[0])
    for old, new in _OLD_AND_NEW.findall(patch):
        paths += _without_prefixes(old, new)
    return paths + [_unquoted(name) for name in _ONE_NAME.findall(patch)]


def _without_prefixes(old: str, new: str) -> list[str]:
    if old == new:  # so neither has one
        return [_unquoted(old)]
    return [_SIDE_PREFIX.sub("", _unquoted(name)) for name in (old, new) if name != "/dev/null"]


def _in_listing(listing: str) -> list[str]:
    names = []
    for line in re.split(r"[\n\0]", listing):
        if len(line) > _MAX_LISTED_LINE_CHARS:
            continue
        if stat := _STAT_LINE.match(line):
            names.append(stat[1])
        elif line and not line.startswith(" "):  # a commit's message is indented
            names += line.split("\t")[-2:]  # whatever stands before the paths, such as `M`, triggers nothing
    return [_unquoted(side) for name in names for side in _both_names(name)]


def _both_names(name: str) -> list[str]:
    """A rename is listed as `old => new` or as `src/{old => new}/pay.py`."""
    if renamed := _RENAME.fullmatch(name):
        return [(renamed["start"] + renamed[side] + renamed["end"]).replace("//", "/") for side in ("old", "new")]
    return name.split(" => ")


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C does, with each byte past ASCII in octal."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    as_bytes = name[1:-1].encode(errors="replace").decode("unicode_escape", errors="replace")
    return as_bytes.encode("latin-1", errors="replace").decode(errors="replace")
