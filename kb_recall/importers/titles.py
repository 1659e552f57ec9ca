"""Giving a piece of text a title, which makes it a note."""

from __future__ import annotations

import re
import textwrap

from kb_recall.importers.item import SourceItem

WRAPPED_CHARS = 68  # an editor does not wrap a shorter line
TITLE_CHARS = 120
LONGEST_TITLE_CHARS = 240
_SHORTEST_SENTENCE = 15
_SHORTEST_CLAUSE = 40
_LONGEST_LABEL = 30  # bold words of this length, such as `Testing:`, say too little for a title
_BOLD_LEAD = re.compile(
    r"\*\*(?=\S)(?P<words>(?:`[^`]*`|[^*`]|\*(?!\*))+)\*\*(?P<separator>[ \t]*(?:[:：.]|[—–-]+ )?)\s*"
)
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\b(?:vs|cf))(?<!\betc)(?<!\b\d)[.!?]\**(?=\s)|[。！？]")
_CLAUSE_END = re.compile(r"[:;,](?=\s)| [—–](?=\s)|[，、；：]")
_CONTINUATION = re.compile(r" *(?![\w ]{1,20}[:：])(?:[^\W\d]|[(\[\"']|`[^`]|\d+[^\d.)])")
_NOT_PROSE = re.compile(r"\s*(?:```|~~~|\||> |<[^<>\n]*>\n)| {4}|\t")


def titled(item: SourceItem, text: str, *, heading: str = "", prefix: str = "", footer: str = "") -> SourceItem:
    """`text` as a note. Its title is `heading`, or else its opening after `prefix`."""
    title, body = heading, text
    if not heading:
        title, body = _title_and_body(text, prefix, item.source)
    return item._replace(text="\n".join(part for part in (title, body.rstrip(), footer) if part))


def titled_in_whole_sentences(item: SourceItem, text: str, *, prefix: str = "", footer: str = "") -> SourceItem:
    """As `titled`, but a sentence that is too long for a title stays whole in the body, under its first words."""
    title, body = split_title(text)
    is_cut = bool(body) and f"{title} {body[:1]}" in text and not _SENTENCE_END.search(f"{title[-5:]} ")
    if not is_cut:
        return titled(item, text, prefix=prefix, footer=footer)
    heading = textwrap.shorten(title, TITLE_CHARS, placeholder="", break_on_hyphens=False) or title[:TITLE_CHARS]
    heading = heading.rstrip(":;,—– ") + "…"
    if prefix:
        heading = f"{prefix}: {heading}"
    return titled(item, text, heading=heading, footer=footer)


def _title_and_body(text: str, prefix: str, source: str) -> tuple[str, str]:
    if _NOT_PROSE.match(text):
        return prefix or source, text
    title, body = split_title(text)
    if prefix:
        title = f"{prefix.rstrip(':：')}: {title}"
    return title, body


def split_title(text: str) -> tuple[str, str]:
    """The bold lead or the opening sentence, and the rest."""
    text = text.strip()
    if lead := _BOLD_LEAD.match(text, 0, LONGEST_TITLE_CHARS):
        words = lead["words"].strip()
        if _stands_alone(lead) and len(words) > _LONGEST_LABEL:
            return " ".join(words.split()).rstrip(":："), text[lead.end() :]
        text = words + text[lead.start("separator") :]  # a title is shown in bold, which does not nest
    end = _title_end(_first_line(text[: 2 * LONGEST_TITLE_CHARS]))
    return " ".join(text[:end].split()), text[end:].lstrip(" ").lstrip("\n")


def _stands_alone(bold_lead: re.Match[str]) -> bool:
    """As opposed to being the first words of a sentence."""
    if bold_lead["separator"].strip() or "\n" in bold_lead[0]:
        return True
    return bold_lead["words"].strip().endswith((":", "：", ".", "!", "?", "。"))


def _first_line(text: str) -> str:
    """With the lines that it was wrapped onto. Each line end becomes a space, so that positions hold."""
    line, *following = text.split("\n")
    for each in following:
        is_finished = line.rstrip().endswith((".", "!", "?", ":", "。", "**"))
        next_word = each.lstrip().partition(" ")[0]
        is_wrapped = len(f"{line} {next_word}") > WRAPPED_CHARS or next_word[:1].islower()
        if is_finished or not is_wrapped or not _CONTINUATION.match(each):
            break
        line += f" {each}"
    return line


def _title_end(line: str) -> int:
    """A long line is cut after its first sentence, else after a clause, else after a word."""
    if len(line) <= TITLE_CHARS:
        return len(line)
    for sentence in _SENTENCE_END.finditer(line, _SHORTEST_SENTENCE, LONGEST_TITLE_CHARS):
        if _is_balanced(line[: sentence.end()]):
            return sentence.end()
    if len(line) <= LONGEST_TITLE_CHARS:
        return len(line)
    for clause in reversed(list(_CLAUSE_END.finditer(line, _SHORTEST_CLAUSE, LONGEST_TITLE_CHARS))):
        if _is_balanced(line[: clause.end()]):
            return clause.end()
    if " " in line[_SHORTEST_CLAUSE:LONGEST_TITLE_CHARS]:
        return line.rindex(" ", 0, LONGEST_TITLE_CHARS)
    if " " in line:
        return line.index(" ")
    return LONGEST_TITLE_CHARS


def _is_balanced(text: str) -> bool:
    return text.count("`") % 2 == 0 and text.count("(") <= text.count(")")
