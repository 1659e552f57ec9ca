"""Telling a program's options from its operands."""

from __future__ import annotations

from itertools import pairwise

GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"


def program_name(word: str) -> str:
    """Without its folder, or the version in `ruff@latest`."""
    name = word.replace("\\", "/").rpartition("/")[2].partition("@")[0]
    return name.lower().removesuffix(".exe").removesuffix(".cmd")


def is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def values_of(options: tuple[str, ...], words: list[str]) -> list[str]:
    """For a program whose other options are not known."""
    values = [value for option, value in pairwise(words) if option in options]
    for word in words:
        option, equals, value = word.partition("=")
        if equals and option in options:
            values.append(value)
    return values


class Arguments:
    """`valued` lists the options that take a value. With `leading`, options end at the first operand."""

    def __init__(self, words: list[str], valued: str = "", *, leading: bool = False) -> None:
        self.options: list[tuple[str, str]] = []  # each with its value, if it has one
        self.operands: list[str] = []
        self._valued = valued.split()
        remaining = words[::-1]
        while remaining:
            word = remaining.pop()
            if word == "--":
                break
            if is_option(word):
                self._take_option(word, remaining)
                continue
            self.operands.append(word)
            if leading:
                break
        self.operands += remaining[::-1]

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str, default: str) -> str:
        return next(iter(self.values(*names)), default)

    def _take_option(self, word: str, remaining: list[str]) -> None:
        name = word.partition("=")[0]
        is_long_with_one_dash = name in self._valued and len(name) > 2
        if word.startswith("--") or is_long_with_one_dash:
            self._take_long_option(word, remaining)
        else:
            self._take_letters(word, remaining)

    def _take_long_option(self, word: str, remaining: list[str]) -> None:
        name, equals, value = word.partition("=")
        if name in self._valued and not equals and remaining:
            value = remaining.pop()
        self.options.append((name, value))

    def _take_letters(self, word: str, remaining: list[str]) -> None:
        """As in `-Eni`. A letter that takes a value takes the rest of the word, or else the next word."""
        for position, letter in enumerate(word[1:40], start=2):
            option = f"-{letter}"
            if option in self._valued:
                value = word[position:]
                if not value and remaining:
                    value = remaining.pop()
                self.options.append((option, value))
                return
            self.options.append((option, ""))
