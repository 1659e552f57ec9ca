"""Whether two notes with nearly the same words say the same. Search terms cannot tell: they drop signs and order."""

from __future__ import annotations

import re

from kb_recall.index import terms
from kb_recall.index.records import Note

BINDING_TAGS = ("rule", "constraint", "decision")
# One of these may end a note that is no rule and add nothing, as in `on staging` and `on staging servers`.
_KIND_OF_THING = re.compile(r"(?:server|environment|file|folder|module|function|table|command|script|service)s?")
_SHORT_TITLE_WORDS = 4
_ARTICLES = ("a", "an", "the")
_EMPHATIC = ("MUST", "SHOULD", "NOT", "NEVER", "ALWAYS")
# Words and numbers that can turn a statement round, or limit it.
_DECISIVE = re.compile(
    r"\b(?:not|no|never|always|without|only|except|unless|until|before|after|above|below|over|under|more|less"
    r"|off|true|false|first|last|min|max|async|disabl|enabl|allow|den[yi]|includ|exclud|un[a-z]{4}|\w*\d[\w.]*)"
    r"(?:e|es|ed|s|\b)|n['’]t\b"
)
_OPERATOR_OR_FLAG = re.compile(r"[<>=≤≥≠^~±%&|]+|!(?=[\w=(])|(?<![\w+-])[-+−]{1,2}\w[\w-]*|(?<=\S )[-+*/](?= )")


def may_disagree(one: Note, other: Note) -> bool:
    """One word, one sign or the order of two words is all that tells a rule from its opposite."""
    ours = _text(one)
    theirs = _text(other)
    if _decisive_parts(ours) != _decisive_parts(theirs):
        return True
    our_terms = terms.of_text(ours)
    their_terms = terms.of_text(theirs)
    if sorted(our_terms) == sorted(their_terms):
        return our_terms != their_terms
    each_has_its_own = set(our_terms) - set(their_terms) and set(their_terms) - set(our_terms)
    return bool(each_has_its_own) and _is_either_binding(one, other)


def surely_agree(one: Note, other: Note) -> bool:
    """Whether one may be merged into the other with no person to judge: the same words, in the same order."""
    if may_disagree(one, other):
        return False
    shorter, longer = sorted([_words(one), _words(other)], key=len)
    if _is_either_binding(one, other) or "must" in longer:
        return shorter == longer and one.tag == other.tag
    added = " ".join(longer[len(shorter) :])
    return longer[: len(shorter)] == shorter and (not added or bool(_KIND_OF_THING.fullmatch(added)))


def name_other_things(one: Note, other: Note) -> bool:
    """Whether two short titles each have a word of their own, as `Run all tests` and `Run CI tests` do.

    Words too common to be searched for count too, since in so few they are the subject.
    """
    ours = _stems(one.title)
    theirs = _stems(other.title)
    return max(len(ours), len(theirs)) <= _SHORT_TITLE_WORDS and bool(ours - theirs) and bool(theirs - ours)


def _stems(title: str) -> set[str]:
    words = [word for word in re.findall(r"\w+", title.lower()) if word not in _ARTICLES]
    return {" ".join(terms.of_text(word)) or word for word in words}


def _text(note: Note) -> str:
    return f"{note.title}\n{note.body}".replace("**", "")


def _is_either_binding(one: Note, other: Note) -> bool:
    return one.tag in BINDING_TAGS or other.tag in BINDING_TAGS


def _decisive_parts(text: str) -> tuple[list[str], list[str]]:
    """In their order. A flag keeps its case, since `-d` is not `-D`."""
    words = [word.rstrip(".") for word in _DECISIVE.findall(text.lower())]
    return words, _OPERATOR_OR_FLAG.findall(text)


def _words(note: Note) -> list[str]:
    """Without articles, or the punctuation and capitals of prose. Names, flags and signs stay as they are."""
    words = []
    starts_a_sentence = True
    for written in _text(note).replace("\n", " . ").split():
        word = written.lstrip("`\"'(").rstrip("`\"').,;:") or written
        if word in _EMPHATIC or (starts_a_sentence and word.isalpha() and word.istitle()):
            word = word.lower()
        starts_a_sentence = written.endswith((".", ":"))
        if word not in (*_ARTICLES, "."):
            words.append(word)
    return words
