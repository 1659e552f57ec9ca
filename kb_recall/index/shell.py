"""The commands inside a shell line. `shlex` would do, but it imports `re`, which a hook cannot afford."""

from __future__ import annotations

import os

MAX_CHARS = 20_000
_PREFIXES = frozenset(
    {"!", "{", "command", "do", "else", "env", "exec", "if", "nice", "nohup", "sudo", "then", "time", "timeout"}
)
_SHELLS = ("sh", "bash", "zsh")


def commands(line: str) -> list[list[str]]:
    """The words of each command in `cd x && CI=1 timeout 5 npm test`, without what only leads up to its program."""
    found = []
    for words in _split(_without_documents(line[:MAX_CHARS].replace("\\\n", " "))):
        while words and (words[0] in _PREFIXES or "=" in words[0] or words[0][:1] in "-0123456789"):
            del words[0]
        if len(words) > 2 and words[0].rpartition("/")[2] in _SHELLS and words[1][:1] == "-" and "c" in words[1]:
            found += commands(words[2])
        elif words:
            found.append(words)
    return found


def folders_entered(line: str, cwd: str) -> list[str]:
    """The absolute folders that a line's commands run in, or that hold the files it writes."""
    folders = []
    for words in commands(line):
        if words[0] in ("cd", "pushd"):
            cwd = _absolute(words[-1], cwd)
        folders.append(cwd)
        for position, word in enumerate(words[:-1]):
            if word == "-C":
                folders.append(_absolute(words[position + 1], cwd))
            elif word == ">":
                folders.append(os.path.dirname(_absolute(words[position + 1], cwd)))
    return list(dict.fromkeys(folders))


def _absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))


def _without_documents(line: str) -> str:
    """A here-document's lines are data."""
    kept, ending = [], ""
    for each in line.split("\n"):
        if ending:
            ending = "" if each.strip() == ending else ending
        else:
            kept.append(each)
            word = "".join(each.partition("<<")[2].lstrip("-").split()[:1]).strip("'\"")
            ending = word if word.isidentifier() else ""
    return "\n".join(kept)


def _split(line: str) -> list[list[str]]:
    """A redirection's `>` is a word of its own."""
    parts: list[list[str]] = [[]]
    word, quote, is_escaped = "", "", False
    for character in line + "\n":
        if is_escaped and character.isalnum():  # a Windows path, or a pattern
            word, is_escaped = f"{word}\\{character}", False
        elif is_escaped or (quote and character != quote and (character != "\\" or quote == "'")):
            word, is_escaped = word + character, False
        elif character == "\\":
            is_escaped = True
        elif character in "'\"":
            quote = "" if quote else character
        elif character in " \t\n;&|()`<>":
            parts[-1] += filter(None, [word, ">" * (character == ">")])
            parts += [[]] * (character not in " \t<>")
            word = ""
        else:
            word += character
    return parts
