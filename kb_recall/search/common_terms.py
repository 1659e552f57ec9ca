"""How little a term says because programmers use it on any project. One project's notes cannot show that.

`benchmarks/common_terms.py` makes the list, which is in order of frequency.
"""

from __future__ import annotations

import math
import os
from functools import cache

PATH = os.path.join(os.path.dirname(__file__), "common_terms.txt")
LEAST_WEIGHT = 0.15
HALVING_COST = 0.2  # what a term loses for standing twice as near the top, and so being twice as frequent


def weight(term: str) -> float:
    """1 for a term that is not in the list."""
    ranks = _ranks()
    if term not in ranks:
        return 1
    return max(1 - HALVING_COST * math.log2(len(ranks) / ranks[term]), LEAST_WEIGHT)


@cache
def _ranks() -> dict[str, int]:
    with open(PATH, encoding="utf-8") as file:
        return {term: rank for rank, term in enumerate(file.read().split(), 1)}
