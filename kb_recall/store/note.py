"""The text of a note: `[tag][supersedes:ID] Title`, then a body."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

TAGS = ("gotcha", "bug", "decision", "constraint", "rule", "idea", "pattern", "preference", "handoff", "MISS")
RETIRING = ("supersedes", "resolved")
MAX_BOLD_TITLE = 120
CONFLICT_LEAD = "Conflicting versions, not yet settled: "
ID = r"[0-9a-fA-F]{4,32}"

# Markdown formatters put a backslash before brackets.
_LINK = rf"\\?\[(supersedes|resolved|contradicts|relates): ?({ID})\\?\]"
_TAG = rf"\\?\[({'|'.join(TAGS)})\\?\](?!\()"
_LEAD = re.compile(rf"(?P<bold>\*\*|__)?(?P<lead>(?:\s*{_LINK})*(?:\s*{_TAG})?)", re.IGNORECASE)
LINK_OR_CODE = re.compile(rf"`[^`]*`|[ \t]?{_LINK}", re.IGNORECASE)
# Lines of ours inside an item. A saved line that looks like one gains a backslash, and loses it when read.
_OURS = re.compile(r"^([ \t]*)(\\*<!--\s*(?:recall\b|from:))", re.MULTILINE | re.IGNORECASE)
_ESCAPED = re.compile(r"^([ \t]*)\\(\\*<!--\s*(?:recall\b|from:))", re.MULTILINE | re.IGNORECASE)


class NoteText(NamedTuple):
    tag: str
    title: str
    body: str
    links: tuple[tuple[str, str], ...] = ()  # (kind, id)

    @classmethod
    def parse(cls, text: str) -> NoteText:
        head, _, body = text.strip().partition("\n")
        lead = _LEAD.match(head)
        assert lead is not None  # every part of it is optional
        tag = (lead[5] or "").lower().replace("miss", "MISS")
        links = tuple((found[1].lower(), found[2].lower()) for found in LINK_OR_CODE.finditer(head) if found[1])
        title = head[lead.end() :]
        if links:
            title = LINK_OR_CODE.sub(lambda found: "" if found[1] else found[0], title)
        title = title.strip()
        if bold := lead["bold"]:
            title = title[2:].removeprefix(":").strip() if lead["lead"] and title.startswith(bold) else bold + title
        if title.startswith(("**", "__")) and title.endswith(title[:2]) and title.count(title[:2]) == 2:
            title = title[2:-2].strip() or title
        if not title and body.strip():  # a tag on a line of its own
            title, _, body = body.strip().partition("\n")
            joined = cls.parse(f"{cls(tag, '', '', links).lead} {title}")
            tag, title, links = joined.tag, joined.title, joined.links
        return cls(tag, title, re.sub(r"\A\s*\n", "", body), links)

    @property
    def digest(self) -> str:
        """The same for the same words, however they are spaced, tagged or linked."""
        return hashlib.blake2b(" ".join(f"{self.title} {self.body}".split()).encode(), digest_size=8).hexdigest()

    @property
    def lead(self) -> str:
        return (f"[{self.tag}]" if self.tag else "") + "".join(f"[{kind}:{target}]" for kind, target in self.links)

    def __str__(self) -> str:
        lead = self.lead
        short = len(self.title) <= MAX_BOLD_TITLE and "*" not in self.title and not self.title.endswith("\\")
        tagged = f"**{lead} {self.title}**" if short else f"**{lead}** {self.title}"
        head = tagged if lead else self.title
        return f"{head}\n{self.body}" if self.body else head


def as_conflict(versions: list[NoteText]) -> NoteText:
    """One text that holds every version. Its title says so first, since a title may be cut or shown alone."""
    tag = next((version.tag for version in versions if version.tag), "")
    links = tuple(dict.fromkeys(link for version in versions for link in version.links))
    wordings = list({version.digest: version for version in versions}.values())
    if len(wordings) == 1:
        return wordings[0]._replace(tag=tag, links=links)
    titles = list(dict.fromkeys(version.title for version in wordings))
    lines = []
    if any(version.body for version in wordings):
        for number, version in enumerate(wordings, 1):
            words = version.body if len(titles) == 1 else f"{version.title}\n{version.body}"
            lines.append(f"Version {number}: {words}".rstrip())
    return NoteText(tag, CONFLICT_LEAD + " | ".join(titles), "\n".join(lines), links)


def as_item(text: str, prefix: str, comment: str) -> str:
    """A list item that nothing in `text` can break out of, closed by a comment of ours."""
    head, _, body = text.partition("\n")
    lines = _OURS.sub(r"\1\\\2", body).split("\n") if body else []
    return "".join([f"- {prefix}{head}\n", *(f"  {line}\n" if line else "\n" for line in lines), f"  {comment}\n"])


def item_body(lines: list[str], indent: int) -> str:
    """The body under a list item's first line, without the indent that the list gave it."""
    margin = " " * indent
    if not all(line.startswith(margin) for line in lines if line.strip()):
        indented = all(line[0] in " \t" for line in lines if line.strip())
        body = "\n".join(re.sub(rf"^(?:\t| {{1,{indent}}})", "", line) if indented else line for line in lines)
    else:
        body = "\n".join([line[indent:] for line in lines])
    return _ESCAPED.sub(r"\1\2", body) if "\\" in body else body
