"""Text that holds no knowledge: templates, indexes, introductions and what a program generated."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

from kb_recall.importers.text_blocks import FENCE, TextBlock

GENERATED = "it is generated."
TEMPLATE = "it is a template."
INDEX = "it is an index or a guide to its folder."
INTRODUCTION = "it only describes its file."
EMPTY = "it has no text."

TEMPLATE_NAME = re.compile(
    r"(?:_|0+[-_]|[nx]{3,}[-_])?(?:(?:m?adr|decision|solution|lesson|learning)[-_.])?template\.md|m?adr-template.*"
)
GENERATED_NAME = re.compile(r"[a-z]+-mem-context\.mdc?")
_INDEX_NAME = re.compile(r"_?(?:0+[-_])?(?:readme|index|toc|summary|contributing|changelog)(?:\.\w\w)?\.mdx?")
PLACEHOLDER = re.compile(
    r"(?:\S+[.:] )?(?:\{[^{}]*\}|\[[^\[\]]*title[^\[\]]*\]|<[^<>]*title[^<>]*>|title)", re.IGNORECASE
)
CONTENTS_HEADING = re.compile(r"(?:table of )?contents|toc")
GUIDE_HEADING = re.compile(
    r"(?:entry |file )?(?:format|template)|how to use(?: this \w+)?|status definitions|skill extraction fields|index"
)
_MAX_INTRODUCTION_CHARS = 200
_ABOUT_ITS_FILE = re.compile(
    r"[\s>*_]*(?:this (?:file|document|log|page) "
    r"(?:provides|contains|captures|records|tracks|lists|holds|outlines|describes|explains)"
    r"|(?:your|this) memory\S* is (?:currently )?empty|no \w+ (?:recorded |saved )?yet"
    r"|(?:an? )?(?:running |living )?(?:log|list|record|collection) of"
    r"|(?:lessons|learnings) (?:learned|from|captured))\b",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"[\W_]*+(?:(?:none|nothing|no (?:entries|notes|lessons))(?: here| recorded| saved)? (?:yet|so far)|tbd|todo"
    r"|to be (?:added|written|filled in)|(?:existing|rest of (?:the )?)\s?(?:code|content|file))[\W_]*"
    r"|[\s*_-]*\((?:none|empty)\)[\s*_.]*",
    re.IGNORECASE,
)
_ROLE = re.compile(r"[*_]*(?:you are|you're|act as) an? (?:(?!\.\s).){1,300}", re.IGNORECASE | re.DOTALL)
_OVER_ROLES = re.compile(r"[*_]*(?:your )?(?:role|persona)(?: definition)?[*_:]+", re.IGNORECASE)
_GENERATED_BLOCK = re.compile(
    rf"(?P<code>{FENCE.pattern})"
    r"|^<(?P<tag>[a-z]+-mem-context)>(?:(?!\n<(?P=tag)>)(?s:.))*?</(?P=tag)>"  # claude-mem and its forks
    r"|^<!--(?=[^>\n]*\b(?:start|begin)\b)[^>\n]*(?:generated|\btoc\b|\bmulch\b)[^>\n]*-->"
    r"(?:(?!<!--[^>\n]*\b(?:start|begin)\b)(?s:.))*?^<!--[^>\n]*\bend\b[^>\n]*-->",
    re.IGNORECASE | re.MULTILINE,
)


class HandWritten(NamedTuple):
    text: str  # line numbers hold
    generated_at: list[int]  # the first line of each block that was taken out


def why_no_record(name: str) -> str:
    """Of a file in a folder of records. Empty if it may be one."""
    if TEMPLATE_NAME.fullmatch(name):
        return TEMPLATE
    if _INDEX_NAME.fullmatch(name):
        return INDEX
    return ""


def describes_its_file(block: TextBlock) -> bool:
    is_one_short_sentence = len(block.text) <= _MAX_INTRODUCTION_CHARS and not re.search(r"\.\s", block.text)
    return is_one_short_sentence and not block.is_item and bool(_ABOUT_ITS_FILE.match(block.text))


def stands_in_for_text(text: str) -> bool:
    """Such as `(none yet)`, or a model's `// ... existing code ...`."""
    return bool(_STAND_IN.fullmatch(text))


def role_at_the_start(blocks: list[TextBlock]) -> list[TextBlock]:
    """Those that only say who the model is to be: `You are an expert in ...`, or `Role:` and its list."""
    if blocks and _ROLE.fullmatch(blocks[0].text):
        return [] if blocks[0].is_lead_in else blocks[:1]
    if blocks and _OVER_ROLES.fullmatch(blocks[0].text):
        return [blocks[0], *takewhile(lambda block: block.is_item, blocks[1:])]
    return []


def without_generated_blocks(text: str) -> HandWritten:
    kept = []
    generated_at = []
    line = 1
    end = 0
    for block in _GENERATED_BLOCK.finditer(text):
        if block["code"]:
            continue
        line += text.count("\n", end, block.start())
        generated_at.append(line)
        kept += [text[end : block.start()], "\n" * block[0].count("\n")]
        line += block[0].count("\n")
        end = block.end()
    return HandWritten("".join([*kept, text[end:]]), generated_at)
