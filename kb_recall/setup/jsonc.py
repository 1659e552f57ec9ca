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
    plain = bare if bare == text else _blanked(_LAST_COMMAS, bare)
    return json.loads(plain) if plain.strip() else {}


def has_comments(text: str) -> bool:
    return _blanked(_COMMENTS, text) != text


def changed(text: str, wanted: Any) -> str:
    if not _blanked(_COMMENTS, text).strip():
        text += "\n" * (text[-1:] not in ("", "\n")) + "{}\n"
    while True:
        splicer = Splicer(text)
        start = len(splicer.plain) - len(splicer.plain.lstrip())
        value, end = _DECODER.raw_decode(splicer.plain, start)
        if value == wanted:
            return text
        text = splicer.nearer(Member("", start, start, end, value), wanted)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for the pattern's group, so that positions and line numbers stay."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


class Splicer:
    def __init__(self, text: str) -> None:
        self.text, self.bare = text, _blanked(_COMMENTS, text)
        self.plain = _blanked(_LAST_COMMAS, self.bare)
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self.plain, re.MULTILINE)
        self.step = indented[1] if indented else "  "

    def nearer(self, place: Member, wanted: Any) -> str:
        """The text after one edit towards `wanted`."""
        old = place.value
        if not (isinstance(old, dict | list) and type(old) is type(wanted)):
            return self._spliced(place.value_start, place.end, self._written(wanted, self._indent(place.start)))
        members = self._members(place)
        new = wanted if isinstance(wanted, dict) else dict(enumerate(wanted))
        if isinstance(old, list) and len(old) > len(wanted):
            differing = [each for each in members if each.key not in new or each.value != new[each.key]]
            return self._without(members, next((each for each in differing if each.value not in wanted), differing[0]))
        by_key = {each.key: each for each in members}  # of a repeated key, the last one counts
        for key, member in by_key.items():
            if key not in new:
                return self._without(members, member)
            if member.value != new[key]:
                return self.nearer(member, new[key])
        key = next(key for key in new if key not in by_key)
        return self._with(place, members, f"{json.dumps(key)}: " if isinstance(old, dict) else "", new[key])

    def _members(self, place: Member) -> list[Member]:
        members: list[Member] = []
        end = place.value_start + 1
        while (start := self._next(end)) < place.end - 1:
            key, after = (
                _DECODER.raw_decode(self.plain, start) if isinstance(place.value, dict) else (len(members), start)
            )
            value, end = _DECODER.raw_decode(self.plain, self._next(after))
            members.append(Member(key, start, self._next(after), end, value))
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
