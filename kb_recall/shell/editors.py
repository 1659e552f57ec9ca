"""The files that a program edits in place, or that an option sends its output to."""

from __future__ import annotations

import os
import re
from itertools import pairwise

from kb_recall.shell import mentions, name_tests, programs
from kb_recall.shell.effects import Listing, Place
from kb_recall.shell.options import Arguments, values_of
from kb_recall.shell.places import Paths

_SED_IN_PLACE = re.compile(r"-[nErsuz]*[iI]")
_ONLY_CHECKING = ("--check", "--check-only", "--diff", "-check", "--dry-run")


def edited(program: str, words: list[str], paths: Paths) -> list[Place]:
    files = edited_files(program, words)
    if files is not None:
        return paths.of(files)
    operands = _formatted(program, words)
    if program == "ruff" and len(operands) == 1:  # only its verb
        operands = ["."]
    tests = (name_tests.of_endings(programs.FORMATS[program]),) if program in programs.FORMATS else ()
    found = []
    for place in paths.of(operands, is_whole=True):
        if os.path.isdir(place.path):
            listing = place.listing or Listing(has_folders=False)
            place = Place(place.path, is_whole=True, listing=listing).narrowed(*tests)
        found.append(place)
    return found


def edited_files(program: str, words: list[str]) -> list[str] | None:
    """None if the program is not one of those that take only files."""
    if program in programs.WRITERS:
        return Arguments(words, programs.WRITERS[program]).operands
    if program in programs.COMPRESSORS:
        arguments = Arguments(words)
        return [] if arguments.has("-c", "-k", "-l", "-t", "--stdout", "--keep") else arguments.operands
    if program in programs.POWERSHELL_WRITERS:
        named = [value for option, value in pairwise(words) if option.lower().endswith("path")]
        return named or Arguments(words, "-Value -Encoding -ItemType").operands[:1]
    if program in ("sed", "gsed"):
        return _edited_by_sed(words)
    if program in ("awk", "gawk"):
        return Arguments(words, "-i -v -F").operands[1:] if "inplace" in words else []
    if program in ("perl", "ruby"):
        arguments = Arguments(words, "-e -E -M -I")
        return arguments.operands if arguments.has("-i") else []
    if program == "dd":
        return [word.removeprefix("of=") for word in words if word.startswith("of=")]
    return None


def _edited_by_sed(words: list[str]) -> list[str]:
    if not any(_SED_IN_PLACE.match(word) or word.startswith(("--in-p", "--inp")) for word in words):
        return []
    # What follows `-i` is a suffix for the backup, and no further options.
    arguments = Arguments([word for word in words if not _SED_IN_PLACE.match(word)], "-e -f --expression --file")
    operands = [word for word in arguments.operands if word]  # on macOS, `-i ''`
    return operands if arguments.has("-e", "-f", "--expression", "--file") else operands[1:]


def _formatted(program: str, words: list[str]) -> list[str]:
    """The operands of a formatter, or of any program that is told to fix what it is given."""
    if program in mentions.READERS or any(word in _ONLY_CHECKING for word in words):
        return []
    arguments = Arguments(words, "--config --exclude --extend-exclude --ignore-path")
    letter = programs.IN_PLACE_LETTERS.get(program)
    if arguments.has(*programs.IN_PLACE_OPTIONS) or (letter and arguments.has(f"-{letter}")):
        return arguments.operands
    has_verb = any(verb in programs.IN_PLACE_VERBS for verb in arguments.operands[:1])
    if has_verb or program in programs.FORMATTERS:
        return arguments.operands
    return []


def outputs(program: str, words: list[str]) -> list[str]:
    if program in ("curl", "sort"):
        return Arguments(words, "-o --output").values("-o", "--output")
    if program == "wget":
        return Arguments(words, "-O --output-document").values("-O", "--output-document")
    if program in ("grep", "egrep", "fgrep", "rg", "ls", "test", *mentions.PRINTERS):  # their `-o` is something else
        return []
    return values_of(programs.OUTPUT_OPTIONS, words)
