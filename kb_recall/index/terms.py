"""How text becomes search terms, the same for notes and queries. It runs in the hook, and so without `re`."""

from __future__ import annotations

import apsw

from kb_recall.index.note_details import texts

TITLE_END = "|"  # in an entry's terms; FTS5 skips it
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing during each for from had has have having he her here him his how i if in into is it its just let me
    more most my no nor not now of on once only or other our out over own please s same she should so some such t
    than that the their them then there these they this those through to too under until up us very was we were what
    when where which while who whom why will with would you your
    aren couldn didn doesn don hasn haven isn ll shouldn ve wasn weren won wouldn""".split()  # noqa: SIM905
)
_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~“”‘’«»—–…"
_AS_SPACES = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_porter = apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])
_known: dict[str, tuple[str, ...]] = {}


def of_entry(title: str, body: str, details: dict[str, object]) -> str:
    extra = " ".join(texts(details.get("keywords")) + texts(details.get("files")))
    return " ".join([*of_text(title), TITLE_END, *of_text(f"{body} {extra}")])


def of_text(text: str) -> list[str]:
    if len(_known) > 300_000:
        _known.clear()
    found: list[str] = []
    for chunk in text.split():
        each = _known.get(chunk)
        if each is None:
            each = _known[chunk] = _of_chunk(chunk)
        found += each
    return found


def of_query(text: str) -> list[str]:
    """Each term once. In unspaced scripts a character counts only where it stands alone: its pairs say far more."""
    found = dict.fromkeys(of_text(text))
    paired = set() if text.isascii() else {each for term in found if is_pair(term) for each in term}
    return [term for term in found if term not in paired]


def is_pair(term: str) -> bool:
    return len(term) == 2 and is_unspaced(term[0])


def _of_chunk(chunk: str) -> tuple[str, ...]:
    """The terms of text with no space in it. `retryJob` and `retry_job` both give retry, job and retryjob."""
    chunk = chunk.strip(_PUNCTUATION)
    if chunk.isascii() and chunk.isalpha() and (chunk.islower() or chunk.istitle() or chunk.isupper()):
        return () if chunk.lower() in STOP_WORDS else (_stem(chunk.lower()),)
    found = []
    for name in _names(chunk if chunk.isascii() else _without_accents(chunk)):
        if is_unspaced(name[0]):
            found += [*name, *(name[at : at + 2] for at in range(len(name) - 1))]
            continue
        words = split_identifier(name).casefold().translate(_AS_SPACES).split()
        found += [_stem(word) for word in words if word not in STOP_WORDS]
        if len(words) > 1:
            found.append(_stem("".join(words)))
    return tuple(term for term in found if len(term) <= 80)


def _names(chunk: str) -> list[str]:
    """Runs of one kind of script, with `_` and `-` kept inside them."""
    names, previous = [""], 0
    for character in chunk:
        if character.isascii():
            kind = int(character.isalnum() or character in "_-")
        else:
            kind = 2 if is_unspaced(character) else int(character.isalnum() or _is_mark(character))
        if kind != previous:
            names.append("")
        if kind:
            names[-1] += character
        previous = kind
    return [name for name in names if name]


def split_identifier(name: str) -> str:
    """`parseHTTPReply` as `parse HTTP Reply`."""
    if name.islower() or name.isupper():
        return name
    pieces = []
    for before, character, after in zip(" " + name, name, name[1:] + " ", strict=False):
        starts_word = before.islower() or before.isdigit() or (before.isupper() and after.islower() and after != "s")
        pieces.append(" " + character if character.isupper() and starts_word else character)
    return "".join(pieces)


def is_unspaced(character: str) -> bool:
    """Thai, kana, Han and Hangul, where a space does not end each word."""
    return character >= "\u0e00" and (
        character <= "\u0eff"
        or ("\u3040" <= character <= "\ud7a3" and character.isalpha())
        or "\U00020000" <= character <= "\U0003ffff"
    )


def _is_mark(character: str) -> bool:
    import unicodedata

    return unicodedata.category(character) in ("Mn", "Mc") and not "\ufe00" <= character <= "\ufe0f"


def _without_accents(text: str) -> str:
    import unicodedata

    plain = (each for each in unicodedata.normalize("NFKD", text) if not "\u0300" <= each <= "\u036f")
    return unicodedata.normalize("NFC", "".join(plain))


def _stem(word: str) -> str:
    return "".join(stems(word)) if word.isascii() else word


def stems(words: str) -> list[str]:
    """The terms of plain words, stop words included, in one quick call."""
    found = _porter(words.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False)
    return list(map(str, found))


def folded(text: str) -> str:
    """Text as keywords are compared: in lower case, with `-` and `_` as spaces."""
    text = text if text.isascii() else _without_accents(text)
    return " ".join(text.casefold().replace("-", " ").replace("_", " ").split())


def plain_words(text: str) -> list[str]:
    """The ASCII words of folded text."""
    return text.encode("ascii", "replace").decode().translate(_AS_SPACES).split()


def keyword_key(phrase: str) -> str:
    """A word that any text with this phrase has among its `plain_words`; empty if there is none."""
    return max(plain_words(phrase), key=len, default="")


def has_phrase(text: str, phrase: str) -> bool:
    """Whether folded text has the phrase as whole words."""
    at = text.find(phrase) if phrase else -1
    while at >= 0:
        end = at + len(phrase)
        if not _joined(text[at - 1 : at], phrase[0]) and not _joined(phrase[-1], text[end : end + 1]):
            return True
        at = text.find(phrase, at + 1)
    return False


def _joined(left: str, right: str) -> bool:
    return all(each.isalnum() and not is_unspaced(each) for each in (left, right))
