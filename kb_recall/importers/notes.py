"""One piece of text as a note: a title line, a body, and where it stood."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import outline
from kb_recall.importers.item import Item

WRAPPED_CHARS = 68  # an editor does not wrap a shorter line
TITLE_CHARS = 120
LONGEST_TITLE_CHARS = 240
_BOLD_LEAD = re.compile(r"\*\*(?=\S)((?:`[^`]*`|[^*`]|\*(?!\*))+)\*\*([ \t]*(?:[:：.]|[—–-]+ )?)\s*")
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\b(?:vs|cf))(?<!\betc)(?<!\b\d)[.!?]\**(?=\s)|[。！？]")
_CLAUSE_END = re.compile(r"[:;,](?=\s)| [—–](?=\s)|[，、；：]")
_SPACE = re.compile(r"(?= )")
_CONTINUATION = re.compile(r" *(?![\w ]{1,20}[:：])(?:[^\W\d]|[(\[\"']|`[^`]|\d+[^\d.)])")
_NO_TITLE = re.compile(r"\s*(?:```|~~~|\||<[^<>\n]*>\n)| {4}|\t")


def notes(item: Item, text: str, *, heading: str = "", prefix: str = "", footer: str = "") -> Iterator[Item]:
    """`text` as one note, or as several if it is long. Its title is `heading`, or else its opening after `prefix`."""
    title = heading
    for number, (line, body) in enumerate(outline.parts(text), 1):
        if not title and _NO_TITLE.match(body):
            title = prefix or item.source
        elif not title:
            title, body = split_title(body)
            title = f"{prefix.rstrip(':：')}: {title}" if prefix else title
        whole = "\n".join(filter(None, (title if number == 1 else f"{title} (continued)", body.rstrip(), footer)))
        key = f"{item.key}#{number}" if item.key and number > 1 else item.key
        yield item._replace(text=whole, line=item.line + line, key=key)


def split_title(text: str) -> tuple[str, str]:
    """The bold lead or the opening sentence, and the rest."""
    text = text.strip()
    if lead := _BOLD_LEAD.match(text, 0, LONGEST_TITLE_CHARS):
        words, rest = lead[1].strip(), text[lead.end() :]
        stands_alone = lead[2].strip() or words.endswith((":", "：", ".", "!", "?", "。")) or "\n" in lead[0]
        if stands_alone and len(words) > 30:
            return " ".join(words.split()).rstrip(":："), rest
        text = words + text[lead.end(1) + 2 :]  # a title is shown in bold, which does not nest
    line = _first_line(text[: 2 * LONGEST_TITLE_CHARS])
    end = len(line) if len(line) <= TITLE_CHARS else _title_end(line)
    return " ".join(line[:end].split()), text[end:].lstrip(" ").lstrip("\n")


def _first_line(text: str) -> str:
    """With the lines that it was wrapped onto. Each line end becomes a space, so that positions hold."""
    line, *following = text.split("\n")
    for each in following:
        is_finished = line.rstrip().endswith((".", "!", "?", ":", "。", "**"))
        is_wrapped = len(line) >= WRAPPED_CHARS or each.lstrip()[:1].islower()
        if is_finished or not is_wrapped or not _CONTINUATION.match(each):
            break
        line += f" {each}"
    return line


def _title_end(line: str) -> int:
    for found in _SENTENCE_END.finditer(line, 15, LONGEST_TITLE_CHARS):
        if _is_balanced(line[: found.end()]):
            return found.end()
    if len(line) <= LONGEST_TITLE_CHARS:
        return len(line)
    for pattern in (_CLAUSE_END, _SPACE):
        for found in reversed(list(pattern.finditer(line, 40, LONGEST_TITLE_CHARS))):
            if pattern is _SPACE or _is_balanced(line[: found.end()]):
                return found.end()
    return line.find(" ") if " " in line else LONGEST_TITLE_CHARS


def _is_balanced(text: str) -> bool:
    return text.count("`") % 2 == 0 and text.count("(") <= text.count(")")
