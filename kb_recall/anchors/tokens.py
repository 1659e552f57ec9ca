"""Code as a list of tokens that a formatter leaves alone.

Journals hold hashes of these lists, so any change to them needs a new `fingerprints.VERSION`.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kb_recall.anchors.languages import Language

if TYPE_CHECKING:
    from ast_grep_py import SgNode

HASH_DIGITS = 12
# Brackets and semicolons come and go with the formatter, so the tree's own grouping stands in for them.
OPEN = "\x02"
CLOSE = "\x03"
_GROUPED = re.compile(
    r".*_(expression|operator|statement|type|pattern)|block|argument_list|arrow_function|assignment|await|binary"
    r"|conditional|expression_list|interpolation|lambda|pattern_list|range|tuple|unary|yield"
)
_IGNORED = re.compile(r".*comment|line_continuation|preproc_(end)?region")
# Some grammars hide part of these nodes' text from their children.
_VERBATIM = re.compile(
    r".*(string|char|character|unsigned)_literal|format_specifier|interpolation_format_clause|string_content"
    r"|(interpolated_)?string"
)
_REDUNDANT = {"parenthesized_expression", "parenthesized_type", "parenthesized_statements"}
_OPTIONAL_BRACKETS = {
    "python": {"tuple", "tuple_pattern", "with_clause", "import_from_statement"},
    "ruby": {"argument_list", "method_parameters"},
}
_EITHER_QUOTE = {"python", "javascript", "typescript", "tsx", "ruby", "php"}
_STRINGS = {"string", "concatenated_string", "encapsed_string"}
_STRING_TEXT = {"string_content", "string_fragment", "escape_sequence", "html_character_reference"}
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)", re.DOTALL)
_ESCAPED = {"\n": "", "n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}
_DECIMAL = re.compile(r"(?P<whole>\d*)\.(?P<fraction>\d*?)0*(?P<exponent>e.*)?")


class Token(NamedTuple):
    word: str
    node: SgNode  # that it came from


def digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="surrogatepass")).hexdigest()[:HASH_DIGITS]


def tokens(nodes: Sequence[SgNode], language: Language) -> list[Token]:
    found: list[Token] = []
    pending: list[SgNode | Token] = [*reversed(nodes)]  # not recursive: generated code nests deeply
    while pending:
        node = pending.pop()
        if isinstance(node, Token):
            found.append(node)
            continue
        kind = node.kind()
        if kind in _STRINGS and language.grammar in _EITHER_QUOTE:
            pending += reversed(_string(node, language))
        elif node.is_leaf() or _is_verbatim(kind):
            found += [Token(word, node) for word in _words(kind, node.text())]
        else:
            children = _significant(node, kind, language)
            if _is_group(kind, node, children):
                found.append(Token(OPEN, node))
                pending.append(Token(CLOSE, node))
            pending += reversed(children)
    return found


@cache
def is_ignored(kind: str) -> bool:
    return bool(_IGNORED.fullmatch(kind))


@cache
def _is_verbatim(kind: str) -> bool:
    return bool(_VERBATIM.fullmatch(kind))


@cache
def _is_grouped(kind: str) -> bool:
    # In brackets, a Python annotation is parsed as an expression, where these two have no group.
    return kind not in (*_REDUNDANT, "generic_type", "member_type") and bool(_GROUPED.fullmatch(kind))


def _is_group(kind: str, node: SgNode, children: list[SgNode]) -> bool:
    if len(children) == 1 and kind in ("union_type", "intersection_type", "tuple_pattern"):
        return any(child.kind() == "," for child in node.children())
    if kind in ("union_type", "binary_operator") and _is_union(node):
        # Python's `A | B | C` nests to the right as an annotation, and to the left once it is in brackets.
        parent = next(above for above in node.ancestors() if above.kind() != "type")
        return not _is_union(parent)
    return _is_grouped(kind)


def _is_union(node: SgNode) -> bool:
    operator = node.child(1)
    return operator is not None and operator.kind() == "|"


def _words(kind: str, text: str) -> list[str]:
    if kind in ("jsx_text", "heredoc_content", "text"):
        return text.split()
    if kind == "preproc_arg":
        without_comment = re.sub(r'\s//[^"]*$', "", text)
        return re.findall(r'"(?:\\.|[^"\\])*"|\w+|[^\s\\]', without_comment)
    if kind in ("integer", "float", "number"):
        text = _number(kind, text)
    return [text] if text else []


def _number(kind: str, text: str) -> str:
    """`.50`, `0.5` and `0.5_0` are one number. In JavaScript, so are `1.0` and `1`."""
    text = text.lower().replace("_", "").replace("e+", "e")
    decimal = _DECIMAL.fullmatch(text)
    if not decimal:
        return text
    whole, fraction, exponent = decimal.groups("")
    number = whole or "0"
    if fraction or kind == "float":
        number += f".{fraction}"
    return number + exponent


def _significant(node: SgNode, kind: str, language: Language) -> list[SgNode]:
    """The children, without comments and the punctuation that formatters add and remove."""
    children = [child for child in node.children() if not is_ignored(child.kind())]
    kinds = [child.kind() for child in children]
    if kinds in (["(", "generator_expression", ")"], ["(", "generator_expression", ",", ")"]):
        return [children[1]]
    if kind in ("union_type", "intersection_type") and kinds[0] in ("|", "&"):
        return children[1:]
    if kind == "arrow_function":
        return [part for child in children for part in _without_brackets(child, language)]
    if kind == "jsx_element":
        return [child for child in children if child.text() not in ('{" "}', "{' '}")]
    if kind in ("class_definition", "new_expression"):
        return [child for child in children if not _is_empty_argument_list(child)]

    if (comma := _trailing_comma(kind, kinds)) is not None:
        del children[comma]
        del kinds[comma]
    optional = _optional_punctuation(kind, language)
    return [child for child, child_kind in zip(children, kinds, strict=True) if child_kind not in optional]


def _is_empty_argument_list(node: SgNode) -> bool:
    return "argument" in node.kind() and not node.named_children()


def _trailing_comma(kind: str, child_kinds: list[str]) -> int | None:
    """Its place among the children, counted from the end."""
    if "," not in child_kinds[-2:]:
        return None
    if kind == "subscript" and child_kinds.count(",") == 1:  # `x[1,]` indexes by a tuple
        return None
    if child_kinds[-1] == ",":
        return -1
    if child_kinds[-1] in (")", "]", "}", ">"):
        return -2
    return None


def _optional_punctuation(kind: str, language: Language) -> tuple[str, ...]:
    if kind in _REDUNDANT or kind in _OPTIONAL_BRACKETS.get(language.grammar, ()):
        return ("(", ")")
    if kind in ("interface_body", "object_type"):
        return (",", ";")
    if language.optional_semicolons and kind not in ("for_statement", "for_clause"):
        return (";", "empty_statement")
    return ()


def _without_brackets(node: SgNode, language: Language) -> list[SgNode]:
    if node.kind() != "formal_parameters":
        return [node]
    return _significant(node, node.kind(), language)[1:-1]


def _string(node: SgNode, language: Language) -> list[SgNode | Token]:
    """A string's value and the code inside it, however it is quoted or split."""
    if not node.is_named():  # the type called `string`
        return [Token(node.text(), node)]
    parts: list[SgNode | Token] = []
    text = ""
    for piece in _pieces(node, language):
        if isinstance(piece, str):
            text += piece
        else:
            parts += [Token(f'"{text}', node), piece]
            text = ""
    if not parts and (parent := node.parent()):
        if parent.kind() == "expression_statement":  # a docstring: its words count, its layout does not
            text = " ".join(text.split())
        is_key = parent.kind() in ("pair", "property_signature") and not node.prev()
        if is_key and language.family == "javascript":  # `{"a": 1}` is `{a: 1}`
            return [Token(text, node)]
    bytes_mark = "b" if re.match(r"(?i)r?b", node.text()) else ""
    return [*parts, Token(f'{bytes_mark}"{text}', node)]


def _pieces(node: SgNode, language: Language) -> Iterator[str | SgNode]:
    """A string's text, and the nodes of the code inside it."""
    opening = node.text()[:4]  # its prefix, if any, and its quote
    for child in node.named_children():
        kind = child.kind()
        if kind == "string":
            yield from _pieces(child, language)
        elif kind in _STRING_TEXT:
            yield _value_of(child.text(), opening, language)
        elif kind not in ("string_start", "string_end") and not is_ignored(kind):
            yield child


def _value_of(text: str, opening: str, language: Language) -> str:
    if language.grammar in ("ruby", "php") and opening.startswith("'"):
        return re.sub(r"\\(['\\])", r"\1", text)
    if language.grammar == "python":
        prefix = re.split("['\"]", opening)[0].lower()
        if "f" in prefix:
            text = text.replace("{{", "{").replace("}}", "}")
        if "r" in prefix:
            return text
    return _ESCAPE.sub(_unescaped, text)


def _unescaped(escape: re.Match[str]) -> str:
    if hexadecimal := escape[1][1:]:
        return chr(min(int(hexadecimal, 16), 0x10FFFF))
    return _ESCAPED.get(escape[1], escape[0])
