"""`search_history` with a path."""

from __future__ import annotations

from kb_recall.history import asking, refreshing, why, why_wording
from kb_recall.history.asking import HistoryRequest
from kb_recall.index.database import Index
from kb_recall.reports.bounded_list import bounded_list, problem_lines
from kb_recall.reports.notes_on_code import anchor_typed

WAY_TO_NARROW = "a line or a symbol"


def answer_for_model(index: Index, path: str, request: HistoryRequest, max_chars: int) -> str:
    """The hits for a query, if there is one too, come after. With history off, notes and git still answer."""
    project = index.project
    anchor = anchor_typed(project, path, project.root)
    request._replace(query=path).checked()
    lines = problem_lines([index])
    if not project.home.setting("history"):
        lines += why_wording.lines_of_why(index, None, why.explain(index, None, anchor, request.limit))
        return bounded_list(lines, max_chars, WAY_TO_NARROW)
    with refreshing.opened(project) as history:
        lines += asking.catch_up_for_model(history)
        lines += why_wording.lines_of_why(index, history, why.explain(index, history, anchor, request.limit))
        if request.query.strip():
            lines += ["", "For the query:", *asking.lines_for(index, history, request)]
    return bounded_list(lines, max_chars, WAY_TO_NARROW)
