"""Finding an imported note's words in a file again, whatever their markup."""

import re

from kb_recall.store.unspaced import WORD_OR_CHARACTER

FOOTER = "Under: "  # starts the line that names the headings above an entry


def bare_words(text: str) -> str:
    """With a space at each end, so that one such text is found in another only as whole words."""
    words = re.findall(WORD_OR_CHARACTER, text.lower().replace("_", " "))
    return f" {' '.join(words)} "


def is_among(words: str, title: str, body: str) -> bool:
    """Whether a file's bare words hold all of a note. Its lines may have moved, and its title may hold headings."""
    lines = [*title.split(": "), *(line for line in body.split("\n") if not line.startswith(FOOTER))]
    return all(line in words for line in map(bare_words, lines) if line.strip())
