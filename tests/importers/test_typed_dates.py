import subprocess
import sys

import pytest

from kb_recall.store.dates import parse_date


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-09-02", " 2026-9-2 ", "2026/9/2", "2026.09.02", "20260902", "2026–09–02", "2026-09-02 (Wed)"),
        *("02.09.2026", "2. 9. 2026", "02.09.26", "2026. 9. 2.", "2 Sep 2026", "2-SEP-26", "2. September 2026"),
        *("September 2nd, 2026", "Sept. 2, 2026", "Wednesday, 2 September 2026", "2nd of September 2026"),
        *("2026年9月2日", "2026년 9월 2일", "２０２６／９／２", "٢٠٢٦-٠٩-٠٢", "2026年9月2日 14:30"),
        *("2026-09-02T23:30:00.123Z", "2026-09-02 23:30:00-08:00", "2026/9/2 2:30 PM", "2 Sep 2026 10:00 CEST"),
    ],
)
def test_a_date_in_any_usual_spelling(typed):
    assert parse_date(typed) == "2026-09-02"


@pytest.mark.parametrize("typed", ["25/09/2026", "9/25/2026", "9/25/26", "25-09-2026", "09.25.2026"])
def test_numbers_with_only_one_reading(typed):
    assert parse_date(typed) == "2026-09-25"


@pytest.mark.parametrize(
    "typed",
    ["", "Sep 2026", "2 Sep", "2026", "2026-09", "2026-02-30", "1.2.3", "May", "Mark 2", "12:30", "2026-09-02 fix"],
)
def test_what_is_not_a_full_date(typed):
    assert parse_date(typed) is None


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(ValueError, match="01/02/2026 could be 2026-01-02 or 2026-02-01"):
        parse_date("01/02/2026")


def test_iso_dates_do_not_load_dateutil():
    code = (
        "import sys; from kb_recall.store.dates import parse_date;"
        "parse_date('2026-09-02'); parse_date('2026-09-02T10:00:00Z'); sys.exit('dateutil' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
