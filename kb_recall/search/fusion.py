"""One score out of a match by words and a match by meaning."""

from __future__ import annotations

RELATED = 0.3  # MiniLM's cosine for texts on different subjects stays under this
MEANING_WEIGHT = 2  # the cosines of rival notes span about half the range of their text scores
FAIR_MATCH = 0.5  # a best text score under this is not scaled up as if it were good


def fused(by_words: dict[int, float], cosines: dict[int, float]) -> dict[int, float]:
    """A row with no vector yet is taken to be as near in meaning as it is in words."""
    best_text = max([FAIR_MATCH, *by_words.values()])
    best_cosine = max([RELATED, *cosines.values()])
    scores = {}
    for row, score in by_words.items():
        share = score / best_text
        cosine = cosines.get(row, share * best_cosine)
        both = share + MEANING_WEIGHT * max(cosine, 0)
        scores[row] = both / 2 * best_text  # back on the scale of text scores, which projects share
    return scores
