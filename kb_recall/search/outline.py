"""A long note as sentences, each with the headings that it stands under and what those say of it."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

MAX_CHARS = 100_000
LONGEST_SENTENCE = 400
LABEL_LEVEL = 7  # a line such as `**Decision:**` is a heading below all others
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_LABEL = re.compile(r"(?:\*\*)?([^\W\d][\w' ]{1,40}?)(?::\*\*|\*\*:?|:)(?: +(\S.*))?")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])(?<!e\.g\.)(?<!i\.e\.) +(?![a-z])|(?<=[。！？])")
_ITEM_START = re.compile(r"(?:[-*+]|\d{1,3}[.)]) |[|>]")
_LISTED_FILE = re.compile(r"[-*+|] +[*`\[]*[^\s`]*[/.][^\s`]+[*`]*(?: *$| +[-—–|(]|:)")
_PATH_OR_LINK = re.compile(r"\w/|\w\.[a-z]|\wfile\b")
_RULE = re.compile(r"[-=*_|: ]+")


class TextRole(Enum):
    PLAIN = auto()
    POINT = auto()  # the lesson or the decision
    OPTION = auto()  # one that was weighed or tried, which must not be taken for the decision
    REFERENCE = auto()  # a list of files or links


# Tried in this order on a heading's words.
_ROLES = (
    (
        TextRole.OPTION,
        r"\b(?:options|alternatives?|considered|rejected|not chosen|pros and cons|(?:didn.t|not) work)\b",
    ),
    (TextRole.OPTION, r"^(?:option \w+|failed (?:attempts?|approach\w*)|tried)\b"),
    (TextRole.REFERENCE, r"^(?:\w+ )?(?:files?|links|references)(?: \w+ed)?$|^(?:related|see also)\b"),
    (
        TextRole.POINT,
        r"^(?:the |key |what (?:i|we) )?(?:decision(?! drivers)|decided|chosen option|lessons?|learn\w+)\b",
    ),
    (TextRole.POINT, r"^(?:the |key )?(?:solution|fix|resolution|takeaways?|rules?|guidance|summary|tl;dr)\b"),
)


class Sentence(NamedTuple):
    text: str
    paragraph: int  # sentences of one paragraph or list item share it
    headings: tuple[str, ...]  # outermost first, as they were typed
    role: TextRole


class _Heading(NamedTuple):
    level: int
    line: str  # empty for a label that its text follows on the same line
    role: TextRole


@lru_cache(maxsize=32)  # an opening is packed several times over
def sentences(body: str) -> list[Sentence]:
    found = []
    above: list[_Heading] = []
    for number, (paragraph, is_code) in enumerate(_paragraphs(body[:MAX_CHARS])):
        heading = None if is_code else _as_heading(paragraph)
        if heading and heading.line:
            above = [each for each in above if each.level < heading.level] + [heading]
            continue
        role = _role_of_paragraph(paragraph, [*above, heading] if heading else above)
        headings = tuple(each.line for each in above)
        texts = [paragraph] if is_code else split_sentences(paragraph)
        found += [Sentence(piece, number, headings, role) for text in texts for piece in _short_pieces(text)]
    return found


def split_sentences(paragraph: str) -> list[str]:
    return _SENTENCE_END.split(paragraph)


def _paragraphs(body: str) -> list[tuple[str, bool]]:
    """Each on one line, with whether it is code. A list item is one, and so is each line of code."""
    paragraphs: list[tuple[list[str], bool]] = []
    is_code = False
    is_open = False
    for typed in body.split("\n"):
        line = typed.strip()
        is_fence = line.startswith(("```", "~~~"))
        if is_fence:
            is_code = not is_code
        if is_fence or not line or _RULE.fullmatch(line):
            is_open = False
        elif is_open and not (_ITEM_START.match(line) or _as_heading(line)):
            paragraphs[-1][0].append(line)
        else:
            paragraphs.append(([typed.rstrip() if is_code else line], is_code))
            heading = _as_heading(line)
            is_open = not is_code and not (heading and heading.line)
    return [(" ".join(lines), is_code) for lines, is_code in paragraphs]


def _as_heading(line: str) -> _Heading | None:
    if heading := _HEADING.fullmatch(line):
        return _Heading(len(heading[1]), line, _role_of(heading[2]))
    label = _LABEL.fullmatch(line)
    if not label:
        return None
    return _Heading(LABEL_LEVEL, "" if label[2] else line, _role_of(label[1]))


def _role_of(heading: str) -> TextRole:
    words = heading.lower().strip("*:. 0123456789")
    return next((role for role, pattern in _ROLES if re.search(pattern, words)), TextRole.PLAIN)


def _role_of_paragraph(paragraph: str, headings: list[_Heading]) -> TextRole:
    """The "Summary" of an option is no decision, and what stands under "Large files" may be no list of them."""
    roles = {heading.role for heading in headings}
    if TextRole.OPTION in roles:
        return TextRole.OPTION
    if TextRole.REFERENCE in roles and _PATH_OR_LINK.search(paragraph):
        return TextRole.REFERENCE
    if TextRole.POINT in roles:
        return TextRole.POINT
    return TextRole.REFERENCE if _LISTED_FILE.match(paragraph) else TextRole.PLAIN


def _short_pieces(text: str) -> list[str]:
    """Cut between words, where there are any."""
    pieces = []
    while len(text) > LONGEST_SENTENCE:
        space = text.rfind(" ", 1, LONGEST_SENTENCE // 2)
        end = space if space > 0 else LONGEST_SENTENCE // 2
        pieces.append(text[:end])
        text = text[end:].lstrip()
    return [piece for piece in [*pieces, text] if piece]
