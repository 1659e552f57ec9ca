"""What each word of a search counts for, beyond its rarity."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import pairwise

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.search import ranking, spelling

WHOLE_NAME_WEIGHT = 0.75  # the words of `retryJob` have counted already
MOST_REPEATS = 4
_NAME = re.compile(r"[\w-]+", re.ASCII)


def weighted_query(index: Index, text: str) -> ranking.Query:
    query = spelling.forgiving_query(index, text)
    query.favour_subjects()
    in_order = terms.of_text(text)
    repeats = Counter(in_order)
    whole_names = _whole_names(text)
    for term in query.weights.keys() & repeats:
        query.weights[term] *= math.sqrt(min(repeats[term], MOST_REPEATS))
        if term in whole_names:
            query.weights[term] *= WHOLE_NAME_WEIGHT
    query.phrases = {(first, second) for first, second in pairwise(in_order) if first != second}
    return query


def _whole_names(text: str) -> set[str]:
    """A name of several words gives a term for each, and last of all one for the whole."""
    of_names = map(terms.of_text, _NAME.findall(text))
    return {found[-1] for found in of_names if len(found) > 1}
