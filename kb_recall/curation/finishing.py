"""Finishing a feature: what should last moves to the project's KB."""

from __future__ import annotations

from collections.abc import Sequence

from kb_recall.context.presenter import Presenter, counted
from kb_recall.curation import features, promotion, writing
from kb_recall.curation.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Entry
from kb_recall.store import readme
from kb_recall.store.project import PROJECT_KB, STANDING_KBS


def plan_finish(index: Index, slug: str, status: str, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> Plan:
    """`status` is finished, abandoned, or active to reopen. `keep` and `drop` are ids that overrule the default."""
    index.refresh()
    kb = features.target_kb(index, slug)
    feature = index.feature(kb)
    if kb in STANDING_KBS or not feature:
        raise RefusedError(f"{kb} is never finished. Name the feature: `recall finish SLUG`.")
    place = f"{index.project.name}/{kb}"
    if feature.status == status == "active":
        return Plan(f"{place} is already active.")
    lasting = [] if status == "active" else _lasting(index, kb, status, keep, drop)
    edits = [_project_edit(index, kb, lasting), features.field_edit(index, kb, "status", status)]
    kept = f" {counted(len(lasting), 'item')} now in {PROJECT_KB}." if lasting else ""
    return Plan(f"{place} is {status}.{kept}", edits, needs_review=True)


def _lasting(index: Index, kb: str, status: str, keep: Sequence[str], drop: Sequence[str]) -> list[Entry]:
    """Of an abandoned feature only the dead ends last: its rules and decisions never came into force."""
    sections = {"critical_warnings"} if status == "abandoned" else set(readme.SECTION_FOR_TAG.values())
    dropped, presenter = {lookup.note(index, each, kb).id for each in drop}, Presenter(index)
    entries = index.entries(f"kb = ? AND hidden = 0 AND {lookup.CURRENT_OR_ABANDONED} ORDER BY time, position", kb)
    chosen = [each for each in entries if (each.section or readme.SECTION_FOR_TAG.get(each.tag)) in sections]
    chosen += [presenter.worded(lookup.note(index, each, kb)) for each in keep]
    is_heading = ("#", readme.CONFLICT_MARK)
    return list(
        {
            each.key: each for each in chosen if each.id not in dropped and not each.source.startswith(is_heading)
        }.values()
    )


def _project_edit(index: Index, kb: str, lasting: list[Entry]) -> Edit:
    """The project's README with exactly these items from this feature, leaving those that it has in other ways."""
    file, via = writing.readme_file(index.project, PROJECT_KB), f"finished:{kb}"
    items = [item for section in readme.parse(file.text).sections for item in section.items if item.text]
    wanted = {each.key for each in lasting}
    surplus = [(item, "") for item in items if item.via == via and (item.origin or item.note.digest) not in wanted]
    present = {key for item in items for key in (item.origin, item.note.digest)}
    new: dict[str, list[str]] = {}
    for entry in lasting:
        if entry.key not in present and entry.digest not in present:
            source = readme.promoted_item(promotion.text_of(entry), entry.id, entry.date, via)
            new.setdefault(entry.section or promotion.section_for(entry), []).append(source)
    edit = Edit(PROJECT_KB, file, readme.with_items_replaced(file.text, surplus))
    for section, sources in new.items():
        step = Edit(PROJECT_KB, file._replace(text=edit.after), readme.with_items_added(edit.after, section, sources))
        edit = edit._replace(after=promotion.checked(step, section).after)
    return edit
