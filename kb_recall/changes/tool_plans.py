"""The tools that change a README, as plans. The server carries one out; the hook shows the person the same one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kb_recall.changes import edit_section, features, privacy, promote_note
from kb_recall.changes.plans import Plan
from kb_recall.index.database import Index
from kb_recall.store.project import PRIVATE_KBS


def plan_for(index: Index, tool: str, given: Mapping[str, Any]) -> Plan:
    slug = given.get("slug") or ""
    if tool == "update_readme":
        plan = edit_section.plan_section(index, slug, given["section"], given["content"], given.get("mode", "replace"))
        return plan._replace(needs_review=plan.needs_review or _publishes_personal_text(index, plan))
    if tool == "update_feature_index":
        return features.plan_field(index, slug, given["field"], given["value"], append=bool(given.get("append")))
    return promote_note.plan_promotion(index, given["id"], slug, to_project=bool(given.get("to_project")))


def _publishes_personal_text(index: Index, plan: Plan) -> bool:
    shared = [edit for edit in plan.edits if edit.kb not in PRIVATE_KBS]
    return any(privacy.adds_personal_text(index, edit.file.text, edit.after) for edit in shared)
