"""The current work, as `--json` gives it."""

from kb_recall.delivery import reasoning
from kb_recall.index.work import Work


def work_json(work: Work) -> dict[str, object]:
    return {
        "branch": work.branch or None,
        "trunk": work.is_trunk,
        "parent": work.parent or None,
        "ancestors": list(work.ancestors),
        "reasons": [{"basis": reason.basis.value, "text": reasoning.clause(reason)} for reason in work.reasons],
    }
