"""The paths that a program lists for another, as in `find . -name '*.py' | grep -v test | xargs rm`."""

from __future__ import annotations

import os
import re

from kb_recall.shell import find_expression, name_tests
from kb_recall.shell.effects import Listing, NameTest, Place
from kb_recall.shell.mentions import PRINTERS
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.shell.places import Paths

_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag")
_SEARCH_VALUED = "-e --regexp -f -m -A -B -C -g --glob --include --exclude --exclude-dir -t --type -T --type-not"
_LISTS_FILES = ("-l", "-L", "--files-with-matches", "--files-without-match", "--name-only", "--files")
_PLAIN_FILTER_OPTIONS = ("-E", "-F", "-P", "-e", "-i", "-v", "-z")
_VARIABLE_OR_WORD_EDGE = r"\$[\w{(]|\\[<>]"  # we do not know the one, and RE2 does not know the other
# Any other type of ripgrep's is taken to mean every file.
_RIPGREP_TYPES = {
    "md": "md|markdown|mdx",
    "markdown": "md|markdown|mdx",
    "py": "pyi?",
    "python": "pyi?",
    "js": "[cm]?jsx?|vue",
    "ts": "[cm]?tsx?",
    "go": "go",
    "rust": "rs",
    "yaml": "ya?ml",
}
_IN_THE_FOLDER_ITSELF = NameTest("^[^/]+$")


def printed_by(words: list[str], paths: Paths) -> list[Place]:
    """A program that is no lister, such as `sort` or `head`, is taken to pass on what was listed for it."""
    program, rest = program_name(words[0]), words[1:]
    if program == "find":
        return found_by_find(rest, paths)
    if program in PRINTERS:
        return paths.of(" ".join(rest).replace("\\n", " ").split())
    if program == "ls":
        return _listed_by_ls(rest, paths)
    if program == "git":
        return _listed_by_git(rest, paths)
    if program in _SEARCHERS:
        return _listed_by_search(program, Arguments(rest, _SEARCH_VALUED), paths)
    return paths.listed


def found_by_find(words: list[str], paths: Paths) -> list[Place]:
    folders, listings = find_expression.read(words)
    return [place for listing in listings for place in paths.under(folders or ["."], listing)]


def _listed_by_ls(words: list[str], paths: Paths) -> list[Place]:
    arguments = Arguments(words)
    found = []
    for place in paths.under(arguments.operands or ["."], Listing()):
        if os.path.isdir(place.path) and not arguments.has("-d", "-R"):
            place = place._replace(listing=Listing(tests=(_IN_THE_FOLDER_ITSELF,)))
        found.append(place)
    return found


def _listed_by_git(words: list[str], paths: Paths) -> list[Place]:
    verb, *rest = Arguments(words, GIT_VALUED, leading=True).operands or [""]
    if verb == "ls-files":
        return paths.of_pathspecs(Arguments(rest).operands or ["."], are_listed=True)
    arguments = Arguments(rest, _SEARCH_VALUED)
    if verb == "grep" and arguments.has(*_LISTS_FILES):
        return paths.of_pathspecs(_searched(arguments) or ["."], are_listed=True)
    return paths.listed


def _listed_by_search(program: str, arguments: Arguments, paths: Paths) -> list[Place]:
    if arguments.has(*_LISTS_FILES):
        listing = Listing(tests=_tests_of_search(arguments), has_folders=False)
        return paths.under(_searched(arguments) or [""], listing)
    if test := _filter(program, arguments):
        return [place.narrowed(test) for place in paths.listed]
    return paths.listed


def _searched(arguments: Arguments) -> list[str]:
    if arguments.has("-e", "--regexp", "-f", "--files"):
        return arguments.operands
    return arguments.operands[1:]


def _tests_of_search(arguments: Arguments) -> tuple[NameTest, ...]:
    globs = arguments.values("-g", "--glob", "--include")
    tests = []
    if wanted := [glob for glob in globs if not glob.startswith("!")]:
        tests.append(name_tests.of_names(wanted))
    elif endings := _endings_of_types(arguments.values("-t", "--type")):
        tests.append(name_tests.of_endings(endings))

    unwanted = [glob.removeprefix("!") for glob in globs if glob.startswith("!")]
    unwanted += arguments.values("--exclude")
    unwanted += [f"{folder}/**" for folder in arguments.values("--exclude-dir")]
    if unwanted:
        tests.append(name_tests.of_names(unwanted).negated())
    return tuple(tests)


def _endings_of_types(types: list[str]) -> str:
    """Empty if they may mean any file."""
    if any(each not in _RIPGREP_TYPES for each in types):
        return ""
    return "|".join(_RIPGREP_TYPES[each] for each in types)


def _filter(program: str, arguments: Arguments) -> NameTest | None:
    """What `grep` asks of the paths on its input. None if that is not plain to see."""
    patterns = arguments.values("-e") or arguments.operands[:1]
    if not patterns or not _only_filters_its_input(arguments):
        return None
    if any(re.search(_VARIABLE_OR_WORD_EDGE, pattern) for pattern in patterns):
        return None
    extended = [_as_extended(pattern, program, arguments) for pattern in patterns]
    return NameTest("|".join(extended), is_negated=arguments.has("-v"))


def _only_filters_its_input(arguments: Arguments) -> bool:
    if _searched(arguments):
        return False
    return all(option in _PLAIN_FILTER_OPTIONS for option, _ in arguments.options)


def _as_extended(pattern: str, program: str, arguments: Arguments) -> str:
    if program == "fgrep" or arguments.has("-F"):
        return re.escape(pattern)
    if program == "grep" and not arguments.has("-E", "-P"):
        return name_tests.extended(pattern)
    return pattern
