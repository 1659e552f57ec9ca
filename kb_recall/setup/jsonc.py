"""Changing a JSON file's value by splicing its text, so that comments and formatting stay."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMAS = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value_start: int
    end: int
    value: Any


def loads(text: str) -> Any:
    """Raises ValueError. A file with comments is JSONC, which also allows a comma after the last member."""
    bare = _blanked(_COMMENTS, text)
    if not bare.strip():
        return {}
    if bare == text:
        return json.loads(text)
    return json.loads(_blanked(_LAST_COMMAS, bare))


def has_comments(text: str) -> bool:
    return _blanked(_COMMENTS, text) != text


def changed(text: str, wanted: Any) -> str:
    if not _blanked(_COMMENTS, text).strip():
        if text and not text.endswith("\n"):
            text += "\n"
        text += "{}\n"
    while True:
        splicer = Splicer(text)
        start = len(splicer.plain) - len(splicer.plain.lstrip())
        value, end = _DECODER.raw_decode(splicer.plain, start)
        if value == wanted:
            return text
        text = splicer.nearer(Member("", start, start, end, value), wanted)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for the pattern's group, so that positions and line numbers stay."""

    def blank(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]  # a string, which may hold anything
        return re.sub(r"[^\n]", " ", found[1])

    return pattern.sub(blank, text)


def _member_to_drop(members: list[Member], wanted: list[Any]) -> Member:
    """Of a list that is too long: the first that is not wanted at all, or else the first that is out of place."""
    for member in members:
        if member.value not in wanted:
            return member
    for member, value in zip(members, wanted, strict=False):
        if member.value != value:
            return member
    return members[len(wanted)]


class Splicer:
    def __init__(self, text: str) -> None:
        """The three texts have the same positions."""
        self.text = text
        self.bare = _blanked(_COMMENTS, text)
        self.plain = _blanked(_LAST_COMMAS, self.bare)  # valid JSON
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self.plain, re.MULTILINE)
        self.step = indented[1] if indented else "  "

    def nearer(self, place: Member, wanted: Any) -> str:
        """The text after one edit towards `wanted`."""
        if isinstance(place.value, dict) and isinstance(wanted, dict):
            return self._nearer_object(place, wanted)
        if isinstance(place.value, list) and isinstance(wanted, list):
            return self._nearer_list(place, wanted)
        return self._spliced(place.value_start, place.end, self._written(wanted, self._indent(place.start)))

    def _nearer_object(self, place: Member, wanted: dict[str | int, Any]) -> str:
        members = self._members(place)
        by_key = {member.key: member for member in members}  # of a repeated key, the last one counts
        for key, member in by_key.items():
            if key not in wanted:
                return self._without(members, member)
            if member.value != wanted[key]:
                return self.nearer(member, wanted[key])
        missing = next(key for key in wanted if key not in by_key)
        return self._with(place, members, f"{json.dumps(missing)}: ", wanted[missing])

    def _nearer_list(self, place: Member, wanted: list[Any]) -> str:
        members = self._members(place)
        if len(members) > len(wanted):
            return self._without(members, _member_to_drop(members, wanted))
        for member, value in zip(members, wanted, strict=False):
            if member.value != value:
                return self.nearer(member, value)
        return self._with(place, members, "", wanted[len(members)])

    def _members(self, place: Member) -> list[Member]:
        members: list[Member] = []
        end = place.value_start + 1
        while (start := self._next(end)) < place.end - 1:
            if isinstance(place.value, dict):
                key, key_end = _DECODER.raw_decode(self.plain, start)
                value_start = self._next(key_end)
            else:
                key = len(members)
                value_start = start
            value, end = _DECODER.raw_decode(self.plain, value_start)
            members.append(Member(key, start, value_start, end, value))
        return members

    def _with(self, place: Member, members: list[Member], label: str, value: Any) -> str:
        is_one_line = "\n" not in self.text[place.value_start : place.end]
        end = len(self.text[: place.end - 1].rstrip())  # past a comment on the last member
        if members and is_one_line:
            return self._spliced(members[-1].end, members[-1].end, f", {label}{json.dumps(value, ensure_ascii=False)}")
        outer = self._indent(place.start)
        indent = self._indent(members[-1].start) if members else outer + self.step
        added = f"{self.newline}{indent}{label}{self._written(value, indent)}"
        if not members:
            return self._spliced(end, place.end - 1, added + self.newline + outer)
        last = members[-1].end
        if "," in self.bare[last:end]:
            return self._spliced(end, end, added + ",")
        return self._spliced(last, end, f",{self.text[last:end]}{added}")

    def _without(self, members: list[Member], member: Member) -> str:
        start = len(self.text[: member.start].rstrip())
        following = self._next(member.end)
        comma = self.bare.find(",", member.end, following)
        rest = self.text[member.end : following]
        if comma >= 0:
            rest = rest[: comma - member.end] + rest[comma - member.end + 1 :]
        follows_comment = self.bare[start - 1] != self.text[start - 1]
        if follows_comment and not rest.lstrip(" \t").startswith(("\r", "\n")):
            rest = self.newline + rest  # or a line comment would swallow it
        elif len(members) == 1 and not follows_comment and not rest.strip():
            rest = ""
        text = self._spliced(start, following, rest)
        if comma < 0 and len(members) > 1:
            before = self.bare.index(",", members[-2].end)
            return text[:before] + text[before + 1 :]
        return text

    def _next(self, position: int) -> int:
        gap = _GAP.match(self.plain, position)
        return gap.end() if gap else position

    def _indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _written(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", self.newline + indent)

    def _spliced(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]
