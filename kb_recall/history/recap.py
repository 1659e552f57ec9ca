"""A request and the substance of its reply, masked and cut to fit an opening."""

import re

from kb_recall.history import first_mentions
from kb_recall.history.answers import AnsweredSecrets
from kb_recall.history.cleaning import Cleaner, both_ends
from kb_recall.history.last_exchange import LastExchange, is_short
from kb_recall.history.secret_values import SecretValues
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.safe_text import CUT_MARK, clipped, inert, size, wrapped
from kb_recall.store.project import Project

REQUEST_SHARE = 0.3  # of the room, unless the reply leaves more
LEAD_UP_SHARE = 0.25  # for each of the request and the reply before a short request
SUBSTANTIAL_CHARS = 80  # a shorter reply, such as "Done.", comes with the one before it
MASKED_CHARS = 12_000  # of a long text. Its ends are shown, and a secret that they cut through is whole in this.
_CODE_BLOCK = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"\*\*|^#+ |^[ \t|:-]{3,}$", re.MULTILINE)


def in_full(project: Project, heading: str, exchange: LastExchange, room: int, transcript: str) -> str:
    """Raises OSError."""
    cleaner = Cleaner(project)
    exchange = _without_answered_secrets(exchange)
    draft = _worded(cleaner, heading, exchange, room)
    secrets = SecretValues()
    secrets.add_distinctive(cleaner.take_secrets_met())
    quoted_talk = draft.replace(heading, "")
    for mention in first_mentions.of_odd_words(quoted_talk, transcript):
        secrets.add_distinctive(cleaner.secrets_in(mention))
    if not secrets:
        return draft
    return _worded(cleaner, heading, _without_values(exchange, secrets), room)


def _worded(cleaner: Cleaner, heading: str, exchange: LastExchange, room: int) -> str:
    for speaker, turn in _what_it_answered(exchange):
        said = cleaner.cleaned(both_ends(turn.text, MASKED_CHARS))
        heading += f"\n{speaker}: {_substance(said, int((room - size(heading)) * LEAD_UP_SHARE))}"
    request = cleaner.cleaned(both_ends(exchange.request.text, MASKED_CHARS))
    reply = cleaner.cleaned(both_ends(_last_words(exchange), MASKED_CHARS)) or "(none; it was cut off)"
    room -= size(wrapped(f"{heading}\nUser: \nAgent: "))
    request = _substance(request, max(int(room * REQUEST_SHARE), room - size(reply)))
    reply = _substance(reply, room - size(request))
    return wrapped(f"{heading}\nUser: {request}\nAgent: {reply}")


def _without_answered_secrets(exchange: LastExchange) -> LastExchange:
    secrets = AnsweredSecrets()
    earlier = [secrets.masked(turn) for turn in reversed(exchange.earlier)]
    request = secrets.masked(exchange.request)
    replies = [secrets.masked(turn) for turn in reversed(exchange.replies)]
    return LastExchange(request, replies[::-1], earlier[::-1])


def _without_values(exchange: LastExchange, secrets: SecretValues) -> LastExchange:
    def without(turn: Turn) -> Turn:
        return turn._replace(text=secrets.removed_from(turn.text))

    replies = list(map(without, exchange.replies))
    return LastExchange(without(exchange.request), replies, list(map(without, exchange.earlier)))


def _what_it_answered(exchange: LastExchange) -> list[tuple[str, Turn]]:
    """For a short request, the last one that said more and the agent's words just before it, with their speakers."""
    if not is_short(exchange.request):
        return []
    requests = [turn for turn in exchange.earlier if turn.kind is TurnKind.PROMPT]
    shown = []
    if requests:
        shown.append(("User, earlier", max(requests, key=lambda turn: len(turn.text))))
    if exchange.earlier and exchange.earlier[0].kind is TurnKind.REPLY:
        shown.append(("Agent", exchange.earlier[0]))
    return shown


def _last_words(exchange: LastExchange) -> str:
    words = ""
    for text in dict.fromkeys(reply.text for reply in exchange.replies):  # Gemini writes a reply more than once
        words = f"{text}\n{words}"
        if len(words) >= SUBSTANTIAL_CHARS:
            break
    return words


def _substance(text: str, room: int) -> str:
    """On one line. Code goes first, and then the middle: a reply starts with its result and ends with what is left."""
    if size(text) > room:
        text = _MARKUP.sub("", _CODE_BLOCK.sub("[code]", text))
    text = inert(" ".join(text.split()))  # again, since what was taken out may have parted a tag
    if size(text) <= room:
        return text
    start = clipped(text, room // 2, ending=CUT_MARK)
    end = clipped(text[::-1], room - size(start) - 1, ending="")[::-1]
    return f"{start} {end.partition(' ')[2] or end}"
