"""Where a transcript first has the odd words of a text. If one is a secret, that is where it was called one."""

from __future__ import annotations

import os
import re

from kb_recall.history.answers import looks_random
from kb_recall.history.last_exchange import WINDOW_BYTES

MOST_WORDS = 20
MOST_MENTIONS = 3  # of each word
AROUND_BYTES = 200
_WORD = re.compile(r"""[^\s`'"=]+""")


def of_odd_words(text: str, transcript: str) -> list[str]:
    """Each with what stands around it. Only the transcript's end is read, so that its size costs nothing."""
    words = dict.fromkeys(word.strip(",.:;()[]*") for word in _WORD.findall(text))
    odd_words = list(filter(looks_random, words))[:MOST_WORDS]
    if not odd_words:
        return []
    with open(transcript, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - WINDOW_BYTES, 0))
        end = file.read(WINDOW_BYTES)
    return [mention for word in odd_words for mention in _mentions(word.encode(errors="replace"), end)]


def _mentions(word: bytes, records: bytes) -> list[str]:
    mentions: list[str] = []
    at = records.find(word)
    while at >= 0 and len(mentions) < MOST_MENTIONS:
        around = records[max(at - AROUND_BYTES, 0) : at + len(word) + AROUND_BYTES].decode(errors="replace")
        mentions.append(_as_lines(around))
        at = records.find(word, at + len(word))
    return mentions


def _as_lines(piece_of_json: str) -> str:
    """Each string's text on lines of its own, so that the record's keys name no value."""
    lines = re.sub(r'(?<!\\)"|\\n', "\n", piece_of_json)
    return lines.replace('\\"', '"')
