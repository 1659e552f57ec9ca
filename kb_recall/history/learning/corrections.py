"""Where the person corrected the agent, refused a step, or laid down a rule."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.history.learning.lead import GIVES_A_REASON, THE_WORLD_OUTSIDE, Lead, LeadKind, score_of, sign
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index.history.database import HistoryIndex

FEWEST_CHARS = 20
TYPED_CHARS = 400  # a longer prompt is mostly pasted: a review, a log or a plan
FEWEST_POINTS = 2
REFUSAL_POINTS = 1
_SENTENCE = re.compile(r"[^.!?\n]*(?:[.!?]+(?=\S)[^.!?\n]*)*[.!?\n]*")
_LEAD_IN = r"(?:^|(?<=[.,;:!-] )|(?<=please )|(?<=also ))"
_IS_MEANT_TO_LAST = (
    sign(3, rf"(?:{_LEAD_IN}|(?<=we )|(?<=should )|(?<=must ))(?:always|never(?! mind))|don'?t ever"),
    sign(3, r"from now on|remember (?:to|that)|as a rule|by convention|(?:our|the) policy"),
    sign(3, rf"{_LEAD_IN}(?:in (?:the )?future|going forward)"),
    sign(2, rf"{_LEAD_IN}(?:whenever|every ?time)|wherever|in general|in this (?:repo|repository|project|codebase)"),
    sign(2, r"we (?:don'?t|do not|only|must(?:n'?t)?) (?!need|have|know|want|care|see)\w+"),
    sign(2, rf"{_LEAD_IN}we (?:use|prefer)"),
    sign(2, r"i (?:told you|already said|prefer)|you (?:keep|forgot)|not allowed|on purpose|deliberate(?:ly)?"),
)
_CORRECTS = (
    sign(2, r"^(?:no|nope|stop|wrong)(?= ?[,.!:-])|that'?s (?:wrong|incorrect|not (?:right|how|true|correct))"),
    sign(1.5, rf"{_LEAD_IN}(?:don'?t|do not|stop|avoid) (?!worry|bother)\w+|must(?: not|n'?t)?|should(?: not|n'?t)"),
    sign(1, r"instead|rather than|use \S+,? not|ha(?:s|ve) to"),
)
_IS_ABOUT_THE_MOMENT = (
    sign(2, r"for now|yet|right now|this time|later|never ?mind"),
    sign(2, r"maybe|might|i guess|i think|i feel|not sure|suggestion"),
)


def found_in(history: HistoryIndex) -> Iterator[Lead]:
    """A correction that gives no rule, no reason and no outside fact is a request, whose result the code shows."""
    for passage in history.passages.typed():
        if len(passage.text) < FEWEST_CHARS:
            continue
        said = _statements(passage.text)
        lasting = score_of(said, _IS_MEANT_TO_LAST)
        correcting = score_of(said, _CORRECTS)
        outside = score_of(said, THE_WORLD_OUTSIDE)
        reason = score_of(said, [GIVES_A_REASON])
        is_beyond_code = bool(lasting or (correcting and outside))
        score = lasting + correcting + outside + reason - score_of(said, _IS_ABOUT_THE_MOMENT)
        is_refusal = passage.kind == TurnKind.REFUSAL and not passage.text.endswith("?")
        if is_refusal:
            score = max(score + REFUSAL_POINTS, FEWEST_POINTS)  # in any language
        score *= min(1, TYPED_CHARS / len(passage.text))
        if score >= FEWEST_POINTS and (is_beyond_code or is_refusal or (correcting and reason)):
            yield Lead(LeadKind.CORRECTION, passage, passage.text, score, is_beyond_code)


def _statements(text: str) -> str:
    """A question lays nothing down."""
    sentences = (sentence.strip() for sentence in _SENTENCE.findall(text))
    return " ".join(sentence for sentence in sentences if not sentence.endswith("?"))
