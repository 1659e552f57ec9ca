"""Parsing is slow, so a file's layout is kept until the file changes."""

import json
from typing import Any

from kb_recall.anchors.layout import Layout, SavedAnchor, Whereabouts
from kb_recall.store import memo
from kb_recall.store.anchor import LineRange
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import Project

FORMAT = 1  # raise it when the same file would get another layout


def layout_of(project: Project, file: str, anchored: list[SavedAnchor]) -> Layout:
    """`file` is a real path."""

    def survey() -> list[Any]:
        from kb_recall.anchors import surveying  # it brings the parsers

        return list(surveying.layout(project, file, anchored))

    stamp = f"{FORMAT} {file_stamp(file)} {memo.file_name(json.dumps(anchored))}"
    symbols, found = memo.remembered(project.memo_path("layout", file), stamp, survey)
    return Layout(
        [(name, LineRange(*span)) for name, span in symbols],
        [Whereabouts([LineRange(*span) for span in spans], is_certain) for spans, is_certain in found],
    )
