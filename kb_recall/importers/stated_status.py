"""The places where a record may give its status."""

from __future__ import annotations

import posixpath
import re

from kb_recall.importers import facts, status
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import SourceItem
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.status import Force

_BANNER = re.compile(
    r"[\W_]*(?:(?:note|warning)\W+)?(?:this (?:adr|decision|record) [\w ]{1,30}?)?"
    r"super[sc]eded by\W+(?:\w*\W?\d|\w.*\]\()",
    re.IGNORECASE,
)
_IN_BRACKETS = re.compile(r"^\[\w+\]|[(\[]\w+(?: by [^()\[\]]+)?[)\]]$")


def of_file(record: SourceSection, fields: Fields, item: SourceItem) -> str:
    """As typed, with a line for each place that gives one."""
    return "\n".join([in_fields(record, fields), *_marks(record, item)]).strip()


def in_fields(record: SourceSection, fields: Fields) -> str:
    """A field that names its successor is a status too."""
    stated = list(facts.stated(record, fields, status.NAMES))
    for successor in facts.stated(record, fields, ("superseded by", "replaced by")):
        if any(map(str.isdigit, successor)) or ".md" in successor:
            stated.append(f"superseded by {successor}")
    return "\n".join(stated)


def _marks(record: SourceSection, item: SourceItem) -> list[str]:
    """A record may be retired by a banner, by a word in brackets in its title, or by a move to another folder."""
    banners = [block.text for block in record.blocks if _BANNER.match(block.text)]
    folder = posixpath.basename(posixpath.dirname(item.source)).strip("_.")
    marks = [*banners, folder]
    if item.tag == "decision":  # a lesson's title may say of some function that it is `(deprecated)`
        marks += _IN_BRACKETS.findall(record.heading)
    return [mark for mark in marks if status.of(mark).force not in (Force.IN_FORCE, Force.UNKNOWN)]
