import re

import pytest
from rich.cells import cell_len


def column_of(word, line):
    return cell_len(line[: line.index(word)])


def on_screen(person, *arguments, columns):
    person.env["COLUMNS"] = str(columns)
    return re.sub(r"\x1b\[\d+m", "", person.in_terminal(*arguments)).splitlines()


def test_columns_line_up_beside_long_and_wide_cells(ana):
    ana.recall("init", "--summary", "First", "--branch", "feat/" + "long-" * 20 + "name")
    ana.recall("init", "Other", "--summary", "Second", "--branch", "機能/返金")
    heading, *rows = ana.recall("list").splitlines()
    starts = [column_of(row.split()[-1], row) for row in rows]
    assert starts == [column_of("Summary", heading)] * 2


def test_a_pipe_gets_each_row_whole_on_one_line(ana):
    title = " ".join(f"word{number}" for number in range(300))
    ana.save(f"[bug] {title}")
    ana.save("[bug] Short")
    lines = ana.recall("log", env={"COLUMNS": "40", "FORCE_COLOR": "1", "TERM": "dumb"}).splitlines()
    assert len(lines) == 3
    assert {line.rpartition("  ")[2] for line in lines} == {"Title", title, "Short"}


@pytest.mark.parametrize("columns", [30, 60, 100])
def test_a_terminal_gets_rows_that_fit_and_keep_their_ids(ana, columns):
    note = ana.save("[bug] " + "返金が失敗する " * 30)
    heading, row = on_screen(ana, "log", columns=columns)
    assert heading.startswith("Id ")
    assert row.startswith(f"{note} ")
    assert row.endswith("…")
    assert columns - 2 <= cell_len(row) <= columns


def test_text_is_never_read_as_markup_or_emoji_codes(ana):
    title = r"Read [bold]rows[/bold] and [/oops] from \[x] :smile:"
    ana.save(f"[bug] {title}")
    assert title in ana.recall("log")
    assert title in on_screen(ana, "log", columns=200)[1]
