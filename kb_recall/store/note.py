"""The text of a note: `[tag][supersedes:ID] Title`, then a body."""

import re
from typing import NamedTuple

TAGS = ("gotcha", "bug", "decision", "constraint", "rule", "idea", "pattern", "preference", "handoff", "MISS")
RETIRING = ("supersedes", "resolved")
MAX_BOLD_TITLE = 120
CONFLICT_LEAD = "Conflicting versions, not yet settled: "
ID = r"[0-9a-fA-F]{4,32}"

Links = tuple[tuple[str, str], ...]  # each is a kind and an id

# Markdown formatters put a backslash before brackets.
_LINK = rf"\\?\[(?P<kind>supersedes|resolved|contradicts|relates): ?(?P<target>{ID})\\?\]"
_TAG = rf"\\?\[(?P<tag>{'|'.join(TAGS)})\\?\](?!\()"
_LEAD = re.compile(rf"(?P<bold>\*\*|__)?(?P<labels>(?:\s*{_LINK})*(?:\s*{_TAG})?)", re.IGNORECASE)
LINK_OR_CODE = re.compile(rf"`[^`]*`|[ \t]?{_LINK}", re.IGNORECASE)
_OPENING_BLANK_LINES = re.compile(r"\s*\n")
# Lines of ours inside an item. A saved line that looks like one gains a backslash, and loses it when read.
_OURS = re.compile(r"^([ \t]*)(\\*<!--\s*(?:recall\b|from:))", re.MULTILINE | re.IGNORECASE)
_ESCAPED = re.compile(r"^([ \t]*)\\(\\*<!--\s*(?:recall\b|from:))", re.MULTILINE | re.IGNORECASE)


class NoteText(NamedTuple):
    tag: str
    title: str
    body: str
    links: Links = ()

    @classmethod
    def parse(cls, text: str) -> "NoteText":
        first_line, _, body = text.strip().partition("\n")
        tag, title, links = _parse_first_line(first_line)
        if not title and body.strip():  # a tag on a line of its own
            second_line, _, body = body.strip().partition("\n")
            tag, title, _, links = cls.parse(f"{_lead(tag, links)} {second_line}")
        if blank := _OPENING_BLANK_LINES.match(body):
            body = body[blank.end() :]
        return cls(tag, title, body, links)

    @property
    def digest(self) -> str:
        """The same for the same words, however they are spaced, tagged or linked."""
        words = f"{self.title} {self.body}".split()
        import hashlib  # it loads OpenSSL, which a hook rarely needs

        return hashlib.blake2b(" ".join(words).encode(), digest_size=8).hexdigest()

    @property
    def lead(self) -> str:
        return _lead(self.tag, self.links)

    def __str__(self) -> str:
        lead = self.lead
        if not lead:
            first_line = self.title
        elif _can_be_bold(self.title):
            first_line = f"**{lead} {self.title}**"
        else:
            first_line = f"**{lead}** {self.title}"
        if self.body:
            return f"{first_line}\n{self.body}"
        return first_line


def _lead(tag: str, links: Links) -> str:
    lead = f"[{tag}]" if tag else ""
    for kind, target in links:
        lead += f"[{kind}:{target}]"
    return lead


def _can_be_bold(title: str) -> bool:
    return len(title) <= MAX_BOLD_TITLE and "*" not in title and not title.endswith("\\")


def _parse_first_line(line: str) -> tuple[str, str, Links]:
    """The tag, the title and the links."""
    lead = _LEAD.match(line)
    assert lead is not None  # every part of it is optional
    tag = (lead["tag"] or "").lower().replace("miss", "MISS")
    title = line[lead.end() :]
    links = _links_in(line)
    if links:
        title = LINK_OR_CODE.sub(_only_code, title)
    title = title.strip()

    if bold := lead["bold"]:
        only_labels_are_bold = lead["labels"] and title.startswith(bold)
        if only_labels_are_bold:
            title = title.removeprefix(bold).removeprefix(":").strip()
        else:
            title = bold + title
    return tag, _without_bold(title), links


def _links_in(line: str) -> Links:
    """Those outside `code`."""
    if ":" not in line:
        return ()
    return tuple((kind.lower(), target.lower()) for kind, target in LINK_OR_CODE.findall(line) if kind)


def _only_code(link_or_code: re.Match[str]) -> str:
    if link_or_code["kind"]:
        return ""
    return link_or_code[0]


def _without_bold(title: str) -> str:
    """Only if all of it is bold."""
    mark = title[:2]
    if mark in ("**", "__") and title.endswith(mark) and title.count(mark) == 2:
        return title[2:-2].strip() or title
    return title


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
            words = version.body
            if len(titles) > 1:
                words = f"{version.title}\n{words}"
            lines.append(f"Version {number}: {words}".rstrip())
    return NoteText(tag, CONFLICT_LEAD + " | ".join(titles), "\n".join(lines), links)


def as_item(text: str, prefix: str, comment: str) -> str:
    """A list item that nothing in `text` can break out of, closed by a comment of ours."""
    first_line, _, body = text.partition("\n")
    lines = [f"- {prefix}{first_line}"]
    if body:
        for line in _OURS.sub(r"\1\\\2", body).split("\n"):
            lines.append(f"  {line}" if line else "")
    lines.append(f"  {comment}\n")
    return "\n".join(lines)


def item_body(lines: list[str], indent: int) -> str:
    """The body under a list item's first line, without the indent that the list gave it."""
    body = "\n".join(_unindented(lines, indent))
    if "\\" in body:
        return _ESCAPED.sub(r"\1\2", body)
    return body


def _unindented(lines: list[str], indent: int) -> list[str]:
    margin = " " * indent
    short_of_the_margin = [line for line in lines if not line.startswith(margin) and line.strip()]
    if not short_of_the_margin:
        return [line[indent:] for line in lines]
    if all(line.startswith((" ", "\t")) for line in short_of_the_margin):
        return [re.sub(rf"^(?:\t| {{1,{indent}}})", "", line) for line in lines]
    return lines  # typed with no indent, so what they have is their own
