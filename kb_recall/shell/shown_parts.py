"""Which parts of files a line shows or edits, as `sed -n 10,40p` and `nl | head` do."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from kb_recall.shell.effects import Command
from kb_recall.shell.glance import checkout_root
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.store.file_parts import Definition, FilePart, LinesWith, Locator, Slices, numbered

DEFAULT_COUNT = "10"
SHORTEST_SOUGHT = 3
_NUMBER = r"[0-9]{1,9}"
_SED_ADDRESS = re.compile(rf"(?:^|[;\n])\s*({_NUMBER})(?:\s*,\s*(\+?{_NUMBER}|\$))?\s*(!?\s*[a-z={{])")
_COMPARISON = re.compile(rf"(?:\bF?NR|\$\.)\s*(>=|<=|==|>|<)\s*({_NUMBER})")
_BETWEEN_SLASHES = re.compile(r"/((?:\\.|[^/\\])+)/")
_PATTERN_SIGNS = re.compile(r"\\.|\[[^\]]*\]|[.*+?^$(){}]")
_GREP_VALUED = "-e --regexp -A -B -C -m -f -g -t -T --glob --type --include --exclude --context --max-count"


class _Stage(NamedTuple):
    """What one program does with the lines that it is given."""

    files: list[str]  # with none, it reads what the program before it printed
    locator: Locator | None = None  # None if it passes them all on
    is_from_the_top: bool = False  # of the checkout, as the path in `git show HEAD:src/pay.py` is


def of_commands(commands: list[Command]) -> list[FilePart]:
    parts: list[FilePart] = []
    piped: list[FilePart] = []
    for command in commands:
        read_stage = _PROGRAMS.get(program_name(command.words[0]))
        stage = read_stage(command.words[1:]) if read_stage else None
        if stage and not stage.files:
            stage = stage._replace(files=list(command.input_files))
        if stage and not stage.files:
            piped = [part._replace(locator=_narrowed(part.locator, stage.locator)) for part in piped]
            continue
        parts += piped
        piped = []
        if stage:
            piped = [FilePart(_path_of(file, stage, command.cwd), stage.locator) for file in stage.files]
    return parts + piped


def _path_of(file: str, stage: _Stage, cwd: str) -> str:
    if stage.is_from_the_top and not file.startswith(("./", "../")):
        return os.path.join(checkout_root(cwd) or cwd, file)
    return os.path.join(cwd, file)


def _narrowed(earlier: Locator | None, later: Locator | None) -> Locator | None:
    if isinstance(earlier, Slices) and isinstance(later, Slices):
        return Slices(earlier.steps + later.steps)
    return earlier or later


def _of_slices(slices: list[slice]) -> Slices | None:
    return Slices((tuple(slices),)) if slices else None


def _cat(words: list[str]) -> _Stage:
    return _Stage(Arguments(words).operands)


def _nl(words: list[str]) -> _Stage:
    return _Stage(Arguments(words, "-b -n -s -v -w").operands)


def _bat(words: list[str]) -> _Stage:
    arguments = Arguments(words, "-r --line-range -l --language --style")
    slices = []
    for typed in arguments.values("-r", "--line-range"):
        if lines := re.fullmatch(rf"({_NUMBER})?:(\+?{_NUMBER})?", typed):
            slices.append(_from_to(lines[1] or "1", lines[2] or "$"))
    return _Stage(arguments.operands, _of_slices(slices))


def _git(words: list[str]) -> _Stage | None:
    """The lines of an earlier revision are taken for those of the file as it is now."""
    verb, *rest = Arguments(words, GIT_VALUED, leading=True).operands or [""]
    arguments = Arguments(rest, "-L")
    if verb in ("show", "cat-file"):
        files = [operand.partition(":")[2] for operand in arguments.operands if ":" in operand]
        return _Stage(files, is_from_the_top=True) if files else None
    if verb in ("blame", "annotate"):
        return _Stage(arguments.operands[-1:], _lines_for_git(arguments.values("-L")))
    return None


def _lines_for_git(ranges: list[str]) -> Locator | None:
    """Each is such as `10,40`, `10,+5`, `:refund` or `/def refund/,+5`."""
    slices = []
    for typed in ranges:
        if lines := re.fullmatch(rf"({_NUMBER})?(?:,(\+?{_NUMBER})?)?", typed):
            slices.append(_from_to(lines[1] or "1", lines[2] or "$"))
        elif re.fullmatch(r":\w+", typed):
            return Definition(typed[1:])
        else:
            return _sought_by_script(typed)
    return _of_slices(slices)


def _head(words: list[str]) -> _Stage:
    files, count = _files_and_count(words)
    if not count:
        return _Stage(files)
    return _Stage(files, _of_slices([slice(int(count))]))


def _tail(words: list[str]) -> _Stage:
    files, count = _files_and_count(words)
    if not count:
        return _Stage(files)
    if count.startswith("+"):
        return _Stage(files, Slices.between(int(count), None))
    return _Stage(files, _of_slices([slice(-abs(int(count)), None)]))


def _files_and_count(words: list[str]) -> tuple[list[str], str]:
    """Of `head` or `tail`. The count is empty unless it is one of lines."""
    spelled_out = []
    for before, word in zip(["", *words], words, strict=False):
        is_bare_count = re.fullmatch(rf"[-+]{_NUMBER}", word) and before not in ("-n", "--lines", "-c")
        spelled_out.append(f"-n{word.removeprefix('-')}" if is_bare_count else word)
    arguments = Arguments(spelled_out, "-n --lines -c --bytes")
    count = arguments.value("-n", "--lines", default=DEFAULT_COUNT)
    if arguments.has("-c", "--bytes") or not re.fullmatch(rf"[-+]?{_NUMBER}", count):
        return arguments.operands, ""
    return arguments.operands, count


def _script_and_files(arguments: Arguments, *options: str) -> tuple[str, list[str]]:
    """The script or pattern is given with one of `options`, or else is the first operand."""
    if arguments.has(*options):
        return "\n".join(arguments.values(*options)), arguments.operands
    return "".join(arguments.operands[:1]), arguments.operands[1:]


def _sed(words: list[str]) -> _Stage:
    arguments = Arguments([word for word in words if word], "-e --expression")  # macOS has `-i ''`
    script, files = _script_and_files(arguments, "-e", "--expression")
    touches_only_addressed = arguments.has("-n", "--quiet", "--silent", "-i", "--in-place")
    slices = []
    for first, last, action in _SED_ADDRESS.findall(script):
        if action == "q":
            if not touches_only_addressed:
                slices.append(_from_to(first, first) if script.endswith(";d") else slice(int(first)))
        elif touches_only_addressed != action.startswith("!"):
            slices.append(_from_to(first, last or first))
    if slices or not touches_only_addressed:
        return _Stage(files, _of_slices(slices))
    return _Stage(files, _sought_by_script(script))


def _from_to(first: str, last: str) -> slice:
    """`last` may be `$` for the end, or `+5` for five more."""
    if last == "$":
        return numbered(int(first), None)
    if last.startswith("+"):
        return numbered(int(first), int(first) + int(last))
    return numbered(int(first), int(last))


def _awk(words: list[str]) -> _Stage:
    script, files = _script_and_files(Arguments(words, "-F -v -e"), "-e")
    script = re.sub(r"F?NR[^{};]{1,20}\{\s*exit\s*;?\s*\}", "", script)  # it only saves reading on
    alternatives = re.split(r"\|\||[;}\n]", script)
    slices = [_compared(each) for each in alternatives if _COMPARISON.search(each)]
    return _Stage(files, _of_slices(slices) or _sought_by_script(script))


def _perl(words: list[str]) -> _Stage:
    script, files = _script_and_files(Arguments(words, "-e -E"), "-e", "-E")
    if lines := re.search(rf"\bif\W+({_NUMBER})\s*\.\.\s*({_NUMBER})", script):
        return _Stage(files, Slices.between(int(lines[1]), int(lines[2])))
    if _COMPARISON.search(script):
        return _Stage(files, _of_slices([_compared(script)]))
    return _Stage(files, _sought_by_script(script))


def _compared(condition: str) -> slice:
    """The lines of `NR>=10 && NR<=40`, or of `NR==10,NR==40`."""
    firsts = []
    lasts = []
    for sign, number in _COMPARISON.findall(condition):
        if sign in (">", ">=", "=="):
            firsts.append(int(number) + 1 if sign == ">" else int(number))
        if sign in ("<", "<=", "=="):
            lasts.append(int(number) - 1 if sign == "<" else int(number))
    return numbered(min(firsts, default=1), max(lasts, default=None))


def _grep(words: list[str]) -> _Stage:
    arguments = Arguments(words, _GREP_VALUED)
    pattern, files = _script_and_files(arguments, "-e", "--regexp")
    if arguments.has("-v", "--invert-match"):
        return _Stage(files)
    return _Stage(files, _sought(pattern))


def _sought_by_script(script: str) -> LinesWith | None:
    """As by `/def charge/,/^$/p` and `s/old/new/`."""
    pattern = _BETWEEN_SLASHES.search(script)
    return _sought(pattern[1]) if pattern else None


def _sought(pattern: str) -> LinesWith | None:
    """The longest plain text of each alternative. Programs differ in their patterns, and all agree on that."""
    alternatives = re.split(r"\\?\||\n", pattern)
    texts = tuple(max(_PATTERN_SIGNS.split(each), key=len) for each in alternatives)
    if any(len(text) < SHORTEST_SOUGHT for text in texts):
        return None
    return LinesWith(texts)


def _powershell(words: list[str]) -> _Stage:
    """`Get-Content` and `Select-Object`."""
    files = []
    counts = {}
    for before, word in zip(["", *words], words, strict=False):
        if re.fullmatch(_NUMBER, word):
            counts[before.lower()] = int(word)
        elif not word.startswith("-") and before.lower() != "-encoding":
            files.append(word)
    steps = [(slice(counts.get("-skip"), None),)]
    steps += [(slice(counts[name]),) for name in ("-first", "-head", "-totalcount") if name in counts]
    steps += [(slice(-counts[name], None),) for name in ("-last", "-tail") if name in counts]
    return _Stage(files, Slices(tuple(steps)) if counts else None)


_PROGRAMS: dict[str, Callable[[list[str]], _Stage | None]] = {
    "git": _git,
    "cat": _cat,
    "nl": _nl,
    "bat": _bat,
    "head": _head,
    "tail": _tail,
    "perl": _perl,
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("grep", "egrep", "rg"), _grep),
    **dict.fromkeys(("get-content", "gc", "select-object"), _powershell),
}
