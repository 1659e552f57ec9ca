"""What is said of a change once it is written. The CLI and the tools say the same."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from kb_recall.changes.save_results import SaveKind
from kb_recall.index import lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.index.outcomes import HIGH_CONFIDENCE
from kb_recall.index.records import Note
from kb_recall.index.work import Basis
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert
from kb_recall.store import lost_slugs
from kb_recall.store.project import PROJECT_KB
from kb_recall.store.readme import SECTION_FOR_LASTING_TAG

if TYPE_CHECKING:  # one change should not load the code of all the others
    from kb_recall.changes.create_feature import NewFeature
    from kb_recall.changes.edit_field import FieldEdit
    from kb_recall.changes.edit_note import NoteEdit
    from kb_recall.changes.edit_section import SectionEdit
    from kb_recall.changes.finish_feature import Finish
    from kb_recall.changes.link_branch import BranchLink
    from kb_recall.changes.promote_note import Promotion
    from kb_recall.changes.record_outcome import Outcome
    from kb_recall.changes.save_results import Save

MOST_RETIRED_NAMED = 5
MOST_PROMOTED_NAMED = 3
_SIGNS_OF_SECTION = {
    "business_rules": r"\b(rule|must|never|always|policy)\b",
    "architecture": r"\b(design|architecture|decid|decision)",
    "key_files": r"\b(wrong file|which file)\b",
}


def place(index: Index, slug: str) -> str:
    return f"{index.project.name}/{slug}"


def of_save(index: Index, save: Save) -> str:
    where = place(index, save.slug)
    if save.kind is SaveKind.NEW:
        return " ".join([*_about_new_note(save, where), *save.remarks, *_about_lost_slug(index, save.slug)])
    if save.kind is SaveKind.IN_README:
        return f"Already in the README of {where}."
    sentences = [f"Already saved as [id:{save.key}] in {where}."]
    if save.kind is SaveKind.MORE_TRIGGERS:
        sentences += ["Its new triggers were added.", *save.remarks]
    elif save.kind is SaveKind.MISSED_AGAIN:
        sentences += ["It has happened again.", *_advice(save)]
    return " ".join(sentences)


def _about_new_note(save: Save, where: str) -> list[str]:
    if save.is_new_kb:
        where += " (new KB)"
    sentences = [f"Saved [id:{save.key}] to {where}."]
    if save.is_kept_private:
        sentences.append("A [preference] is private. If the user wants the team to have it, save it as a [rule].")
    if save.retired_ids:
        sentences.append(_about_retired(save))
    return sentences + _advice(save)


def _about_lost_slug(index: Index, slug: str) -> list[str]:
    """For a write that may have been meant for the KB that used to have this slug."""
    successor = index.feature(lost_slugs.successors(index.project).get(slug, ""))
    if successor and successor.is_active and which_kb.current_kb(index) != slug:
        return [f"{slug} is now a teammate's work. Your KB of that name has become {successor.slug}."]
    return []


def _about_retired(save: Save) -> str:
    retired = f"Retired {', '.join(save.retired_ids[:MOST_RETIRED_NAMED])}"
    if save.drops_triggers:
        return f"{retired}. The triggers that were given take the place of its own."
    if save.keeps_triggers:
        return f"{retired}, keeping its triggers."
    return f"{retired}."


def _advice(save: Save) -> list[str]:
    near = save.resembles
    if save.text.tag == "MISS":
        mend = f"Now mend the KB: append what it should have said to {_section_to_mend(save)} (update_readme)."
        return [f"It resembles [id:{near.id}].", mend] if near else [mend]
    if near:
        title = clipped(inert(near.title), 50)
        return [f'It resembles [id:{near.id}] "{title}"; to replace that, save again with [supersedes:{near.id}].']
    return []


def _section_to_mend(miss: Save) -> str:
    words = f"{miss.text.title} {miss.text.body}".lower()
    for section, sign in _SIGNS_OF_SECTION.items():
        if re.search(sign, words):
            return section
    return "critical_warnings"


def of_note_edit(index: Index, edit: NoteEdit) -> str:
    if edit.is_confirmation:
        verb = "Confirmed"
    elif edit.changes_anything:
        verb = "Updated"
    else:
        verb = "Nothing to change in"
    return " ".join([f"{verb} [id:{edit.note.id}] in {place(index, edit.note.slug)}.", *edit.remarks])


def of_outcome(index: Index, outcome: Outcome) -> str:
    before = outcome.note
    after = lookup.note(index, before.id, before.slug)
    receipt = f"Recorded. [id:{after.id}] in {place(index, after.slug)} has confidence {after.confidence / 100:.2f}."
    if after.golden and not before.golden:
        receipt += " It is now golden."
    if after.confidence >= before.confidence and _has_earned_promotion(after):
        receipt += f" It has helped often: promote it to {SECTION_FOR_LASTING_TAG[after.tag]}."
    return receipt


def _has_earned_promotion(note: Note) -> bool:
    return note.confidence >= HIGH_CONFIDENCE and note.tag in SECTION_FOR_LASTING_TAG and note.item_row is None


def of_new_feature(index: Index, feature: NewFeature) -> str:
    sentences = [f"Created {place(index, feature.slug)}."]
    if feature.branches:
        sentences.append(f"Branch: {', '.join(feature.branches)}.")
    if feature.tickets:
        sentences.append(f"Ticket: {', '.join(feature.tickets)}.")
    for trunk in feature.unlinked_trunks:
        sentences.append(f"Not linked: {trunk}, which is a trunk.")
    work = which_kb.current_work(index)
    if work.rests_on(Basis.CONVERSATION) and work.slug == feature.slug:
        sentences.append("This conversation now uses it.")
    elif work.is_trunk and not feature.branches:
        sentences.append(f"To work on it here, run `recall use {feature.slug}`.")
    elif work.slug == feature.slug and work.parent:
        sentences.append(f"Parent: {work.parent}.")
    if feature.tickets:
        sentences.append(f"Issue tracker: {index.project.setting('issue_tracker') or 'not set'}.")
    return " ".join(sentences)


def of_link(index: Index, link: BranchLink) -> str:
    return f"{link.branch or 'This conversation'} uses {place(index, link.slug)}."


def of_field_edit(index: Index, edit: FieldEdit) -> str:
    if edit.is_for_conversation:
        return f"This conversation uses {place(index, edit.slug)}."
    if edit.plan.is_empty:
        return f"{place(index, edit.slug)} already has that {edit.field}."
    return f"Updated {edit.key} of {place(index, edit.slug)}."


def of_section_edit(index: Index, edit: SectionEdit) -> str:
    where = place(index, edit.slug)
    if edit.plan.is_empty and edit.is_append:
        return f"That is already in the README of {where}."
    if edit.plan.is_empty:
        return f"{edit.section} of {where} already says that."
    verb = "Added to" if edit.is_append else "Updated"
    sentences = [f"{verb} {edit.section} of {where}."]
    sentences += [f"It promotes [id:{note_id}]." for note_id in edit.promoted_ids[:MOST_PROMOTED_NAMED]]
    if edit.has_hidden_comment:
        sentences.append("An HTML comment in it will never be delivered; if it should be, put it in a code block.")
    return " ".join(sentences + _about_lost_slug(index, edit.slug))


def of_promotion(index: Index, promotion: Promotion) -> str:
    where = place(index, promotion.slug)
    if promotion.plan.is_empty:
        return f"[id:{promotion.note_id}] is already in the README of {where}."
    return f"Promoted [id:{promotion.note_id}] to {promotion.section} of {where}."


def of_finish(index: Index, finish: Finish) -> str:
    where = place(index, finish.slug)
    if finish.plan.is_empty and finish.status == "active":
        return f"{where} is already active."
    receipt = f"{where} is {finish.status}."
    if finish.lasting_items:
        receipt += f" {counted(finish.lasting_items, 'item')} now in {PROJECT_KB}."
    if finish.status == "finished" and finish.landing.in_words():
        receipt += f" Merged as {finish.landing.in_words()}."
    elif finish.status == "finished":
        receipt += f" No merge was found: run `recall finish {finish.slug}` again after it, or add --pr NUMBER."
    return receipt
