"""Which paths the expression of a `find` acts on. A test that is not known here rules nothing out."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from kb_recall.shell import name_tests
from kb_recall.shell.effects import Listing, NameTest, TooLongError
from kb_recall.shell.options import is_option
from kb_recall.shell.wrappers import FIND_ACTIONS

MOST_ALTERNATIVES = 200
_ACTIONS = (*FIND_ACTIONS, "-delete", "-print", "-print0", "-printf")
_VALUED = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex", "-type")


class Term(NamedTuple):
    name: str
    value: str = ""
    is_negated: bool = False


def read(words: list[str]) -> tuple[list[str], list[Listing]]:
    """The folders that are searched, and a listing for each alternative of the expression."""
    words = [word for word in words if word not in ("-H", "-L", "-P", "-E")]
    folders = list(takewhile(_is_folder, words))
    expression = words[len(folders) :]
    alternatives = _alternatives(expression[::-1])
    acting = [terms for terms in alternatives if _has_action(terms)]
    is_pruning_off = "-delete" in words or "-depth" in words
    pruned = () if is_pruning_off else _pruned(alternatives[0])
    return folders, [_listing(terms, pruned) for terms in acting or alternatives]


def _is_folder(word: str) -> bool:
    return not is_option(word) and word not in ("(", "!")


def _has_action(terms: list[Term]) -> bool:
    return any(term.name in _ACTIONS for term in terms)


def _pruned(first: list[Term]) -> tuple[NameTest, ...]:
    """`-path ./vendor -prune -o ...` leaves out all that is below that folder."""
    terms = [term for term in first if term != Term("-type", "d")]
    if terms[1:] != [Term("-prune")] or terms[0].is_negated:
        return ()
    test = _name_test(terms[0])
    return (NameTest(test.pattern.removesuffix("$") + "/", is_negated=True),) if test else ()


def _alternatives(remaining: list[str]) -> list[list[Term]]:
    """Takes words from the end of `remaining`, up to a closing bracket. `a ( b -o c )` gives `a b` and `a c`."""
    finished: list[list[Term]] = []
    current: list[list[Term]] = [[]]
    while remaining and remaining[-1] != ")":
        if remaining[-1] in ("-o", "-or", ","):
            remaining.pop()
            finished += current
            current = [[]]
        else:
            choices = _next_choices(remaining)
            current = [terms + choice for terms in current for choice in choices]
        if len(finished) + len(current) > MOST_ALTERNATIVES:
            raise TooLongError
    del remaining[-1:]
    return finished + current


def _next_choices(remaining: list[str]) -> list[list[Term]]:
    """Takes one term or one bracket from the end of `remaining`, and gives its alternatives."""
    word = remaining.pop()
    if word == "(":
        return _alternatives(remaining)
    if word in ("!", "-not") and remaining:
        return [_none_of(_next_choices(remaining))]
    if word in _VALUED and remaining:
        return [[Term(word, remaining.pop())]]
    if word in FIND_ACTIONS:
        _drop_command(remaining)
    return [[Term(word)]]


def _none_of(choices: list[list[Term]]) -> list[Term]:
    """`! ( a -o b )` is `! a ! b`. Anything more involved is taken to let every path through."""
    if any(len(terms) != 1 for terms in choices):
        return []
    return [term._replace(is_negated=not term.is_negated) for (term,) in choices]


def _drop_command(remaining: list[str]) -> None:
    while remaining:
        if remaining.pop() in (";", "+"):
            return


def _listing(terms: list[Term], pruned: tuple[NameTest, ...]) -> Listing:
    terms = list(takewhile(lambda term: term.name not in _ACTIONS, terms))
    types = [term.value for term in terms if term.name == "-type" and not term.is_negated]
    return Listing(
        tests=tuple(test for term in terms if (test := _name_test(term))) + pruned,
        has_files=all("f" in letters for letters in types),
        has_folders=all("d" in letters for letters in types) and Term("-empty") not in terms,
    )


def _name_test(term: Term) -> NameTest | None:
    if term.name in ("-name", "-iname"):
        test = name_tests.of_names([term.value])
    elif term.name in ("-path", "-ipath", "-wholename"):
        test = name_tests.of_path(term.value)
    elif term.name in ("-regex", "-iregex"):  # its dialect depends on the system, so either reading will do
        test = NameTest(f"^(?:{term.value}|{name_tests.extended(term.value)})$")
    else:
        return None
    if not term.is_negated:
        return test
    return None if "$" in term.value.rstrip("$") else test.negated()
