"""Text with its credentials blanked out, for what is kept although nobody chose to save it."""

from __future__ import annotations

import re

from kb_recall.store.secrets.scanning import findings

MASK = "[secret]"
# The scan reports only a key's first line. Its end may have been cut off.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----).){0,20000}+-----END[A-Z0-9 ]{0,50}-----|(?:[^\w+/]{0,20}+[\w+/=\\]{16,}+)++)"
    r"|Private-Lines: \d+(?:\s++[\w+/=]{16,}+)++",
    re.DOTALL,
)
_REST_OF_VALUE = r"[\w+/=-]*"


def masked(text: str) -> str:
    """`text` must hold no invisible characters, which the scan reads past."""
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    for finding in sorted(findings(text), key=lambda each: -len(each.value)):
        if finding.value in finding.written_line:
            text = re.sub(re.escape(finding.value) + _REST_OF_VALUE, MASK, text)
        else:  # it is written with escapes
            text = text.replace(finding.written_line, MASK)
    return text
