"""What can be ruled out about a line without parsing it. Each `may_` errs only towards yes."""

from __future__ import annotations

import os
import re

from kb_recall.shell import programs
from kb_recall.shell.options import program_name
from kb_recall.store.checkout import ancestors

# Of a longer line, there is no time to rule anything out by its words, or by its text.
MAX_SPLIT_CHARS = 200_000
MAX_SEARCHED_CHARS = 2_000_000
MOST_FOLDERS = 20
_FOLDER_WRITERS = {
    *programs.REMOVERS,
    *programs.MOVERS,
    *programs.COPIERS,
    *programs.GIT_WRITERS,
    *programs.FORMATTERS,
    *programs.IN_PLACE_OPTIONS,
    *programs.IN_PLACE_VERBS,
    "-delete",
}
_FILE_WRITERS = {*programs.WRITERS, *programs.POWERSHELL_WRITERS, *programs.COMPRESSORS, "dd"}
_BEFORE_A_TARGET = (">", "-O", *programs.OUTPUT_OPTIONS)
_BEFORE_A_FOLDER = (*programs.FOLDER_CHANGERS, "-c", "-d", *programs.FOLDER_OPTIONS)
_ANY_FOLDER = {"", ".", "..", "~", ":", "ruff"}  # given no folder, ruff takes the current one
_WILDCARDS = ("*", "?", "[")
# With one of these, a command may be given paths that the line does not spell out.
_FEEDERS = {"xargs", "parallel", "read", "find"}
_WORD_ENDS = str.maketrans(dict.fromkeys(";&|()<,={}", " ") | {">": " > ", "`": " $ "})


class Glance:
    def __init__(self, line: str) -> None:
        self.line = line
        self._is_too_long = len(line) > MAX_SPLIT_CHARS
        searched = line[:MAX_SEARCHED_CHARS]
        unquoted = searched.replace("\\\n", "").replace("'", "").replace('"', "")
        self.text = searched.lower()
        if unquoted != searched or "\\" in searched:
            self.text += "\n" + unquoted.replace("\\", "").lower()
        self.words = [] if self._is_too_long else unquoted.translate(_WORD_ENDS).split()
        self._unquoted = unquoted
        self._last_names = {_last_name(word) for word in set(self.words)}
        self._last_names |= {program_name(name) or name for name in self._last_names}
        self._builds_words = self._has_own_variable() or self._has_braces()
        self._may_write_unnamed: bool | None = None
        self._may_write_folders: bool | None = None

    def odd_paths(self) -> list[str]:
        """Those that `words` has in pieces or with escapes, such as `app/(shop)/page.tsx`."""
        odd = [word for word in self._unquoted.split() if "/" in word and any(sign in word for sign in ")}\\")]
        return [word.replace("\\", "") for word in odd]

    def may_say(self, literal: str) -> bool:
        """Whether any command, with its quotes and options taken out and variables filled in, may hold this text."""
        if self._builds_words or len(self.line) > MAX_SEARCHED_CHARS:
            return True
        return all(piece in self.text for piece in literal.replace("/", " ").split())

    def may_write_file(self, path_parts: list[str], cwd: str) -> bool:
        """Whether it may write a file whose path holds all these lower-case parts."""
        if self._may_write_unnamed is None:
            self._may_write_unnamed = self._is_too_long or self._builds_words or self._has_indirect_write()
        return self._may_write_unnamed or all(part in self.text or part in cwd.lower() for part in path_parts)

    def may_write_folder(self, names: list[str] | None) -> bool:
        """Whether it may change a whole folder that has one of these lower-case names. None stands for any name."""
        if not self._has_folder_writer():
            return False
        if names is None or not self._last_names.isdisjoint(_ANY_FOLDER):
            return True
        # A name with a space or a bracket in it is split as the line was.
        return any(self._last_names.issuperset(name.translate(_WORD_ENDS).split()) for name in names if name)

    def hides_folders(self) -> bool:
        """Whether it may reach a folder that `folders` does not give."""
        if self._is_too_long or self._builds_words or any(sign in self.line for sign in ("\\ ", '/"', "/'")):
            return True
        is_used = "/" in self.line or not self._last_names.isdisjoint(_BEFORE_A_FOLDER)
        return is_used and any(word.startswith(("$HOME", "$OLDPWD", "$CLAUDE")) or word == "$" for word in self.words)

    def folders(self, cwd: str) -> set[str]:
        """The folders that its words may name, or lie in."""
        entered = [cwd]
        for word in self._words_after(_BEFORE_A_FOLDER):
            entered = list(dict.fromkeys(entered + [_folder_of(word, folder) for folder in entered]))[-MOST_FOLDERS:]
        quoted = [*self.line.split('"')[1:-1], *self.line.split("'")[1:-1]]
        words = {*self.words, *(text for text in quoted if "\n" not in text)}
        return {*entered, *(_folder_of(word, folder) for word in words for folder in entered)}

    def _words_after(self, signs: tuple[str, ...]) -> list[str]:
        pairs = zip(["", *self.words], self.words, strict=False)
        return [word for before, word in pairs if before in signs or before.lower() in signs]

    def _has_indirect_write(self) -> bool:
        """Whether it may write by way of a wildcard, a variable, a patch or another command's output."""
        names = self._last_names
        if not names.isdisjoint({*programs.PATCHERS, "apply"}):
            return True
        if any(map(_is_indirect, self._words_after(_BEFORE_A_TARGET))):
            return True
        if names.isdisjoint(_FILE_WRITERS) and not self._has_folder_writer():
            return False
        return not names.isdisjoint(_FEEDERS) or any(map(_is_indirect, self.words))

    def _has_folder_writer(self) -> bool:
        if self._may_write_folders is None:
            is_named = not self._last_names.isdisjoint(_FOLDER_WRITERS)
            self._may_write_folders = is_named or self._may_edit_in_place() or self._has_code_that_writes()
        return self._may_write_folders

    def _has_code_that_writes(self) -> bool:
        if "(" not in self.line or not any(re.fullmatch(programs.INTERPRETER, name) for name in self._last_names):
            return False
        return bool(re.search(programs.CODE_THAT_WRITES, self.text, re.IGNORECASE))

    def _may_edit_in_place(self) -> bool:
        letters = {programs.IN_PLACE_LETTERS.get(name) for name in self._last_names}
        return any(letter in word.lower() for letter in letters if letter for word in self.words if word[0] == "-")

    def _has_own_variable(self) -> bool:
        """Whether the line uses a variable that it may have set."""
        if "$" not in self.line or self._is_too_long:
            return False
        used = set(re.findall(r"\$\{?(\w+)", self.line))
        assigned = re.findall(r"\b(\w+)=", self.line)
        return not used.isdisjoint([*assigned, *self._words_after(("for",))])

    def _has_braces(self) -> bool:
        """Whether a word may be expanded, as `pay.{py,bak}` is."""
        if "{" not in self.line or self._is_too_long:
            return False
        return any("{" in word and "," in word and "}" in word for word in self.line.split())


def checkout_root(folder: str) -> str:
    """Empty outside any checkout."""
    return next((each for each in ancestors(folder) if os.path.exists(os.path.join(each, ".git"))), "")


def _is_indirect(word: str) -> bool:
    return any(sign in word.replace("$?", "") for sign in (*_WILDCARDS, "$"))


def _folder_of(word: str, cwd: str) -> str:
    """The nearest folder that exists."""
    path = os.path.expanduser(word.replace("\\", "/").replace("\0", "").replace("$PWD", ".")[:1000])
    return next((each for each in ancestors(os.path.normpath(os.path.join(cwd, path))) if os.path.isdir(each)), cwd)


def _last_name(word: str) -> str:
    """The last part of a path or of a program's name."""
    return word.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
