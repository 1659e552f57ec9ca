"""The files that a program writes, moves or deletes, and those that it lists for another."""

from __future__ import annotations

import os
import re
from itertools import pairwise, takewhile

from kb_recall.shell import programs
from kb_recall.shell.effects import Place
from kb_recall.shell.glance import checkout_root
from kb_recall.shell.mentions import PRINTERS
from kb_recall.shell.options import GIT_VALUED, Arguments, is_option, program_name
from kb_recall.shell.places import files_in, places
from kb_recall.shell.words import Scope

MAX_PATCH_BYTES = 1_000_000
_INTERPRETER = re.compile(r"python[\d.]*|py|node|deno|bun|ruby|perl|php|g?awk")
_CODE_THAT_WRITES = re.compile(
    r"""write_(?:text|bytes)|(?:write|append|copy)File|File\.(?:write|delete)|file_put_contents|shutil\.|\brmSync"""
    r"""|unlink|os\.(?:remove|replace)|rename|open\([^\n]{0,200}['"](?:[wax]b?\+?|rb?\+|>>?)['"]|print[^;}]{0,200}>"""
)
_QUOTED_PATH = re.compile(r"""(?<=['"])[\w./@~-]{1,300}(?=['"])""")
_PATCHED_PATH = re.compile(
    r"^(?:(?:\+\+\+|---) (?:[ab]/)?|rename (?:from|to) |\*\*\* (?:(?:Add|Update|Delete) File|Move to): )([^\t\r\n]+)",
    re.M,
)


class Files:
    """Those of one command. `fed` is the text on its input, and `listed` the paths that were listed for it."""

    def __init__(self, words: list[str], scope: Scope, fed: str, listed: list[Place]) -> None:
        self.program = program_name(words[0])
        self.rest = words[1:]
        self.scope = scope
        self.fed = fed
        self.listed = listed

    def written(self) -> list[Place]:
        program = self.program
        if program in programs.REMOVERS:
            return self._removed()
        if program in (*programs.MOVERS, *programs.COPIERS):
            return self._transferred(self.rest, is_move=program in programs.MOVERS)
        if program == "git":
            return self._written_by_git()
        if program == "find":
            return self._found() if "-delete" in self.rest else []
        if program in programs.PATCHERS:
            return self._patched(self.rest)
        return self._places([*self._edited_operands(), *self._outputs(), *self._named_in_code()])

    def printed(self) -> list[Place] | None:
        """The paths that it may print. None if it is no lister, as `sort` and `head` are not."""
        if self.program == "find":
            return self._found()
        if self.program in PRINTERS:
            return self._places(" ".join(self.rest).replace("\\n", " ").split())
        if self.program == "ls":
            return self._places(Arguments(self.rest).operands or ["."], is_whole=True)
        if self.program == "git" and self.rest[:1] == ["ls-files"]:
            return self._pathspecs(Arguments(self.rest[1:]).operands or ["."])
        if self.program in ("grep", "rg"):
            arguments = Arguments(self.rest, "-g --glob --include --exclude --exclude-dir -t --type")
            if arguments.has("-l", "--files-with-matches"):
                names = [name for name in arguments.values("-g", "--glob", "--include") if not name.startswith("!")]
                return self._searched(arguments.operands[1:], names)
        return None

    def _places(self, words: list[str], *, is_whole: bool = False) -> list[Place]:
        return [place for word in words for place in places(word, self.scope, self.listed, is_whole=is_whole)]

    def _searched(self, folders: list[str], names: list[str]) -> list[Place]:
        return [place._replace(names=tuple(names)) for place in self._places(folders or ["."], is_whole=True)]

    def _found(self) -> list[Place]:
        rest = [word for word in self.rest if word not in ("-H", "-L", "-P")]
        folders = list(takewhile(lambda word: not is_option(word) and word not in ("(", "!"), rest))
        names = [
            name.removeprefix("./")
            for before, test, name in zip(["", *rest], rest, rest[1:], strict=False)
            if test in ("-name", "-iname", "-path", "-ipath") and before not in ("!", "-not")
        ]
        if "-prune" in rest[:-3] and "-o" in rest:  # the names before it are those to leave alone
            names = names[1:]
        return self._searched(folders, names)

    def _removed(self) -> list[Place]:
        arguments = Arguments(self.rest)
        is_whole = self.program not in ("rm", "rmdir") or arguments.has("-r", "-R", "--recursive")
        return self._places(arguments.operands, is_whole=is_whole)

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
            written += self._places(sources, is_whole=True)
        for target in self._places([destination]):
            for source in sources:
                written += self._copies(source, target.path, arguments)
        return written

    def _copies(self, source: str, destination: str, arguments: Arguments) -> list[Place]:
        means_contents = source.endswith("/.") or (self.program == "rsync" and source.endswith("/"))
        goes_inside = os.path.isdir(destination) and not means_contents and not arguments.has("-T")
        copies = []
        for origin in self._places([source]) or [Place(source)]:
            copy = os.path.join(destination, os.path.basename(origin.path)) if goes_inside else destination
            names = files_in(origin.path)
            copies.append(Place(copy, is_whole=names is None or arguments.has("--delete")))
            copies += [Place(os.path.join(copy, name)) for name in names or []]
        return copies

    def _written_by_git(self) -> list[Place]:
        verb, *rest = Arguments(self.rest, GIT_VALUED, leading=True).operands or [""]
        arguments = Arguments(rest, "-b -B -s --source -m --message -e --exclude --orphan")
        if verb not in programs.GIT_WRITERS or (verb == "stash" and "--" not in rest and rest[:1] != ["push"]):
            return self._places(arguments.values("--output"))
        if verb in ("rm", "mv", "clean") and arguments.has("-n", "--dry-run"):
            return []
        if verb == "mv":
            return self._transferred(rest, is_move=True)
        if verb == "apply":
            return [] if arguments.has("--check", "--stat", "--cached") else self._patched(rest)
        if verb == "restore" and arguments.has("-S", "--staged") and not arguments.has("-W", "--worktree"):
            return []
        if verb in ("checkout", "stash") and "--" in rest:
            return self._pathspecs(rest[rest.index("--") + 1 :])
        if verb == "stash":
            return self._pathspecs(arguments.operands[1:])
        if verb == "checkout":  # an operand that is no file is a branch
            return [place for place in self._pathspecs(arguments.operands) if os.path.lexists(place.path)]
        return self._pathspecs(arguments.operands)

    def _pathspecs(self, words: list[str]) -> list[Place]:
        """To git, `*.py` is such a file at any depth, and `:/` is the checkout's root."""
        root = os.path.join(checkout_root(self.scope.cwd), "")
        words = [root + word[2:] if word.startswith(":/") else word for word in words]
        anywhere = [word for word in words if word.startswith("*")]
        found = self._places([word for word in words if word not in anywhere], is_whole=True)
        return found + self._searched(["."], anywhere) if anywhere else found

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
        for place in [*self._places(patch_files), *self.listed]:
            if os.path.isfile(place.path) and os.access(place.path, os.R_OK):
                with open(place.path, encoding="utf-8", errors="replace") as file:
                    patches.append(file.read(MAX_PATCH_BYTES).replace("\0", ""))
        return self._places([*patched, *_PATCHED_PATH.findall("\n".join(patches))])

    def _edited_operands(self) -> list[str]:
        program = self.program
        if program in programs.WRITERS and not {"--check", "--diff"} & set(self.rest):
            return Arguments(self.rest, programs.WRITERS[program]).operands
        if program in programs.COMPRESSORS:
            arguments = Arguments(self.rest)
            return [] if arguments.has("-c", "-k", "-l", "-t", "--stdout", "--keep") else arguments.operands
        if program in programs.POWERSHELL_WRITERS:
            named = [value for option, value in pairwise(self.rest) if option.lower().endswith("path")]
            return named or Arguments(self.rest, "-Value -Encoding -ItemType").operands[:1]
        if program in ("sed", "gsed"):
            return _edited_by_sed(self.rest)
        if program in ("awk", "gawk") and "inplace" in self.rest:
            return Arguments(self.rest, "-i -v -F").operands[1:]
        if program == "dd":
            return [word.removeprefix("of=") for word in self.rest if word.startswith("of=")]
        arguments = Arguments(self.rest, "-e -E -M -I" if program in ("perl", "ruby") else "")
        is_formatting = program == "ruff" and "format" in self.rest and not arguments.has("--check", "--diff")
        letter = programs.IN_PLACE_LETTERS.get(program)
        if is_formatting or arguments.has(*programs.IN_PLACE_OPTIONS) or (letter and arguments.has(f"-{letter}")):
            return arguments.operands
        return []

    def _outputs(self) -> list[str]:
        if self.program in ("curl", "sort"):
            return Arguments(self.rest, "-o --output").values("-o", "--output")
        if self.program == "wget":
            return Arguments(self.rest, "-O --output-document").values("-O", "--output-document")
        if self.program in ("grep", "egrep", "fgrep", "rg", "ls", "test", *PRINTERS):  # their `-o` is something else
            return []
        apart = [value for option, value in pairwise(self.rest) if option in programs.OUTPUT_OPTIONS]
        return apart + [
            word.partition("=")[2] for word in self.rest if word.partition("=")[0] in programs.OUTPUT_OPTIONS
        ]

    def _named_in_code(self) -> list[str]:
        """What `python -c` writes cannot be known. Code that writes at all is taken to write each path in it."""
        if not _INTERPRETER.fullmatch(self.program):
            return []
        code = "\n".join([*self.rest, self.fed])
        return list(dict.fromkeys(_QUOTED_PATH.findall(code))) if _CODE_THAT_WRITES.search(code) else []


def _edited_by_sed(words: list[str]) -> list[str]:
    if not any(re.match(r"-[nErsuz]*[iI]|--in-?p", word) for word in words):
        return []
    # What follows `-i` is a suffix for the backup, and no further options.
    arguments = Arguments(
        [word for word in words if not re.match(r"-[nErsuz]*[iI]", word)], "-e -f --expression --file"
    )
    operands = [word for word in arguments.operands if word]  # on macOS, `-i ''`
    return operands if arguments.has("-e", "-f", "--expression", "--file") else operands[1:]
