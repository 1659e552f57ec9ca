"""Undoing what showing did to text that a model sends back, so that a file keeps its true text."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cached_property

from kb_recall.changes.already_saved import LEADING_ID, WRAPPER
from kb_recall.delivery.packing import TITLES
from kb_recall.delivery.presenter import WHOLE, Presenter
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, ReadmeItem
from kb_recall.safe_text import CUT_MARK, inert, with_true_tags
from kb_recall.store.item_tracing import LOOSELY_REWORDED
from kb_recall.store.note import ID

_ANY_ID = re.compile(rf"\[id:({ID})\]")
_OUR_LINES = re.compile(rf"^(?:{TITLES}:|Not shown in full: [\d,]+ more\..*)$", re.MULTILINE)
# A cut in a title stands before the byline.
_CUT = re.compile(rf"(?:… \([^…\n]*\))?{re.escape(CUT_MARK)}$", re.MULTILINE)
_IN_BRACKETS = r"(?:[^()\n]|\([^()\n]*\))*"
_TITLE_REMARK = re.compile(rf" \((?:golden|pinned|(?:may be stale: |contradicts id:){_IN_BRACKETS})\)")
_WORD = re.compile(r"([^ \t\n*]+)")
# How much of the text before a cut is sought in what was shown. The model may have edited what is further off.
_CLUE_CHARS = (10_000, 200, 60, 20)
_RECOGNISABLE_CHARS = 30
_SHORTEST_CUT = 60


class Echo:
    """`content` is for the KB `slug`. It may repeat that KB's README `items`, and any note that it names."""

    def __init__(self, index: Index, slug: str, items: list[ReadmeItem], content: str) -> None:
        self.presenter = Presenter(index)
        self.slug = slug
        self.content = content
        notes = index.notes.with_ids(_ANY_ID.findall(content))
        self.entries: list[Knowledge] = [*items, *notes]

    def whole_text(self) -> str:
        """The content without our own lines, with its true tags, and with whatever was cut from it."""
        if WRAPPER.match(self.content):
            raise RefusedError("That is a whole reply of recall's. Send only the section's items.")
        text = with_true_tags(_OUR_LINES.sub("", self.content))
        return _CUT.sub(self._what_was_cut, text)

    def forms(self, entry: Knowledge) -> list[str]:
        """Each way in which the entry may have been shown: in its KB, elsewhere, or by its title."""
        forms = self._full_forms(entry)
        if entry.id:
            forms.append(with_true_tags(self.presenter.title(entry)))
        return forms

    def _full_forms(self, entry: Knowledge) -> list[str]:
        return [with_true_tags(self.presenter.full(entry, WHOLE, shown_in=slug)) for slug in (self.slug, "")]

    def true_item(self, shown: str) -> tuple[str, str]:
        """The id that an item was shown with, if any, and its text without our remarks."""
        found = LEADING_ID.match(shown)
        note_id = found[2].lower() if found else ""
        head, newline, body = LEADING_ID.sub(r"\1", shown).partition("\n")
        text = self._without_remarks(head, note_id) + newline + body
        return note_id, self._with_invisible_characters(text)

    @cached_property
    def _shown_whole(self) -> list[str]:
        """Of the entries that are long enough to have been cut."""
        forms = (form for entry in self.entries for form in self._full_forms(entry))
        return [form for form in dict.fromkeys(forms) if len(form) > _SHORTEST_CUT]

    def _what_was_cut(self, cut: re.Match[str]) -> str:
        before = cut.string[max(cut.start() - _CLUE_CHARS[0], 0) : cut.start()]
        if rests := self._rests_after(before):
            is_stored_so = any(rest.startswith(cut[0]) for rest in rests)
            return cut[0] if is_stored_so else rests[0]
        for shown in self._shown_whole:
            was_begun = shown[:_RECOGNISABLE_CHARS] in before
            if was_begun and shown not in cut.string and CUT_MARK not in shown:
                raise RefusedError(
                    f"The content has an item that was cut short at{CUT_MARK}, and its rest would be lost. "
                    "Leave the words before that mark as they were, or send the whole item."
                )
        return cut[0]

    def _rests_after(self, before: str) -> list[str]:
        """What follows the end of `before` in the entries, going by the longest match."""
        rests = []
        for shown in self._shown_whole:
            start = before.rfind(shown[:_RECOGNISABLE_CHARS])
            if start >= 0 and shown.startswith(before[start:]):
                rests.append(shown[len(before) - start :])
        if not rests:
            rests = self._rests_after_clue(before)
        return [rest for rest in rests if rest]

    def _rests_after_clue(self, before: str) -> list[str]:
        """For an item whose start was edited. Ever fewer of the last words are sought."""
        if len(before) < _CLUE_CHARS[-1]:
            return []
        for chars in _CLUE_CHARS:
            clue = before[-chars:]
            if rests := [shown.partition(clue)[2] for shown in self._shown_whole if shown.count(clue) == 1]:
                return rests
        return []

    def _without_remarks(self, head: str, note_id: str) -> str:
        if "(" not in head:
            return head
        writers = [r"README \w+"]
        writers += [re.escape(writer) for writer in self._writers(note_id) if writer in head]
        byline = re.compile(rf" \((?:[^()\n]*, )?(?:{'|'.join(writers)})(?:; {_IN_BRACKETS})?\)")
        head = byline.sub(self._only_if_stored, head)
        return _TITLE_REMARK.sub(self._only_if_stored, head) if note_id else head

    def _writers(self, note_id: str) -> set[str]:
        """As bylines give them. A name with no date is too slight a sign, unless the id goes with it."""
        written = [entry for entry in self.entries if entry.author and (entry.date or entry.id == note_id)]
        return {self.presenter.writer(entry) for entry in written}

    def _only_if_stored(self, remark: re.Match[str]) -> str:
        return remark[0] if any(remark[0] in entry.title for entry in self.entries) else ""

    @cached_property
    def _with_hidden_text(self) -> list[str]:
        texts = map(_as_stored, self.entries)
        return [text for text in texts if _as_echoed(text) != with_true_tags(text)]

    def _with_invisible_characters(self, text: str) -> str:
        """Words that `text` kept from the entry that it most resembles, as that entry spells them."""
        if not self._with_hidden_text:
            return text
        from rapidfuzz import fuzz, process

        closest = process.extractOne(text, self._with_hidden_text, scorer=fuzz.ratio, score_cutoff=LOOSELY_REWORDED)
        if not closest:
            return text
        true_words = _WORD.findall(closest[0])
        parts = _WORD.split(text)  # words stand at the odd places
        words = parts[1::2]
        matcher = SequenceMatcher(None, [_as_echoed(word) for word in true_words], words)
        for old_start, start, length in matcher.get_matching_blocks():
            words[start : start + length] = true_words[old_start : old_start + length]
        parts[1::2] = words
        return "".join(parts)


def _as_stored(entry: Knowledge) -> str:
    if isinstance(entry, ReadmeItem):
        return entry.source
    return f"{entry.title}\n{entry.body}"


def _as_echoed(text: str) -> str:
    return with_true_tags(inert(text))
