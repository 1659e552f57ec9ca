"""The files that a program writes, moves or deletes."""

from __future__ import annotations

import os
import re

from kb_recall.shell import editors, inline_code, programs
from kb_recall.shell.effects import Place
from kb_recall.shell.listings import found_by_find
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.shell.places import Paths, files_in
from kb_recall.shell.words import LISTED

MAX_PATCH_BYTES = 1_000_000
_PATCHED_PATH = re.compile(
    r"^(?:(?:\+\+\+|---) (?:[ab]/)?|rename (?:from|to) |\*\*\* (?:(?:Add|Update|Delete) File|Move to): )([^\t\r\n]+)",
    re.M,
)


class Files:
    """Those of one command. `fed` is the text on its input."""

    def __init__(self, words: list[str], paths: Paths, fed: str) -> None:
        self.program = program_name(words[0])
        self.rest = words[1:]
        self.paths = paths
        self.fed = fed

    def written(self) -> list[Place]:
        program = self.program
        if program in programs.REMOVERS:
            return self._removed()
        if program in (*programs.MOVERS, *programs.COPIERS):
            return self._transferred(self.rest, is_move=program in programs.MOVERS)
        if program == "git":
            return self._written_by_git()
        if program == "find":
            return self._deleted_by_find()
        if program in programs.PATCHERS:
            return self._patched(self.rest)
        written = editors.edited(program, self.rest, self.paths) + self.paths.of(editors.outputs(program, self.rest))
        if re.fullmatch(programs.INTERPRETER, program):
            code = "\n".join([*self.rest, self.fed])
            written += inline_code.written(program, code, Arguments(self.rest, "-c -e").operands, self.paths)
        return written

    def _deleted_by_find(self) -> list[Place]:
        if "-delete" not in self.rest:
            return []
        found = Paths(self.paths.scope, found_by_find(self.rest, self.paths))
        return found.of([LISTED])

    def _removed(self) -> list[Place]:
        arguments = Arguments(self.rest)
        is_whole = self.program not in ("rm", "rmdir") or arguments.has("-r", "-R", "--recursive")
        return self.paths.of(arguments.operands, is_whole=is_whole)

    def _transferred(self, words: list[str], *, is_move: bool) -> list[Place]:
        if self.program == "rsync":
            arguments = Arguments(words, "-e --exclude --include --filter")
        elif self.program in ("cp", "mv", "ln", "install"):
            arguments = Arguments(words, "-t --target-directory -S --suffix -m -o -g")
        else:
            arguments = Arguments(words)
        operands = [*arguments.operands, *arguments.values("-t", "--target-directory")]
        if len(operands) < 2:
            return []
        *sources, destination = operands
        written = []
        if is_move or arguments.has("--remove-source-files"):
            written += self.paths.of(sources, is_whole=True)
        for target in self.paths.of([destination]):
            for source in sources:
                written += self._copies(source, target.path, arguments)
        return written

    def _copies(self, source: str, destination: str, arguments: Arguments) -> list[Place]:
        means_contents = source.endswith("/.") or (self.program == "rsync" and source.endswith("/"))
        goes_inside = os.path.isdir(destination) and not means_contents and not arguments.has("-T")
        copies = []
        for origin in self.paths.of([source]) or [Place(source)]:
            copy = destination
            if goes_inside:
                copy = os.path.join(destination, os.path.basename(origin.path))
            names = files_in(origin.path)
            may_write_anything_in_it = names is None or arguments.has("--delete")
            copies.append(Place(copy, is_whole=may_write_anything_in_it))
            copies += [Place(os.path.join(copy, name)) for name in names or []]
        return copies

    def _written_by_git(self) -> list[Place]:
        verb, *rest = Arguments(self.rest, GIT_VALUED, leading=True).operands or [""]
        arguments = Arguments(rest, "-b -B -s --source -m --message -e --exclude --orphan")
        if verb not in programs.GIT_WRITERS:
            return self.paths.of(arguments.values("--output"))
        if _spares_the_files(verb, arguments):
            return []
        if verb == "mv":
            return self._transferred(rest, is_move=True)
        if verb == "apply":
            return self._patched(rest)
        if verb in ("checkout", "stash") and "--" in rest:
            return self.paths.of_pathspecs(rest[rest.index("--") + 1 :])
        if verb == "stash":
            return self.paths.of_pathspecs(arguments.operands[1:]) if rest[:1] == ["push"] else []
        if verb == "checkout":  # an operand that is no file is a branch
            return [place for place in self.paths.of_pathspecs(arguments.operands) if os.path.lexists(place.path)]
        return self.paths.of_pathspecs(arguments.operands)

    def _patched(self, words: list[str]) -> list[Place]:
        arguments = Arguments(words, "-p -i --input -o")
        if arguments.has("--dry-run"):
            return []
        patch_files = arguments.values("-i", "--input")
        patched = []
        if self.program == "patch":
            patched += arguments.operands[:1]
            patch_files += arguments.operands[1:]
        else:
            patch_files += arguments.operands
        patches = [self.fed, *words]
        for place in [*self.paths.of(patch_files), *self.paths.listed]:
            if os.path.isfile(place.path) and os.access(place.path, os.R_OK):
                with open(place.path, encoding="utf-8", errors="replace") as file:
                    patches.append(file.read(MAX_PATCH_BYTES).replace("\0", ""))
        return self.paths.of([*patched, *_PATCHED_PATH.findall("\n".join(patches))])


def _spares_the_files(verb: str, arguments: Arguments) -> bool:
    """Whether git is asked only to try, or to change only its index."""
    if verb == "apply":
        return arguments.has("--check", "--stat", "--cached")
    if verb == "restore":
        return arguments.has("-S", "--staged") and not arguments.has("-W", "--worktree")
    return verb in ("rm", "mv", "clean") and arguments.has("-n", "--dry-run")
