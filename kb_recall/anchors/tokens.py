"""Code as a list of tokens that a formatter leaves alone.

Journals hold hashes of these lists, so any change to them needs a new `fingerprints.VERSION`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kb_recall.anchors.languages import Language

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    Token = tuple[str, SgNode]

# Brackets and semicolons come and go with the formatter, so the tree's own grouping stands in for them.
OPEN, CLOSE = "\x02", "\x03"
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
_DECIMAL = re.compile(r"(\d*)\.(\d*?)0*(e.*)?")


def tokens(nodes: Sequence[SgNode], language: Language) -> list[Token]:
    """Each token with the node that it came from."""
    found: list[Token] = []
    pending: list[SgNode | Token] = [*reversed(nodes)]  # not recursive: generated code nests deeply
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            found.append(node)
            continue
        kind = node.kind()
        if kind in _STRINGS and language.grammar in _EITHER_QUOTE:
            pending += _string(node, language)[::-1]
        elif node.is_leaf() or _is_verbatim(kind):
            found += [(word, node) for word in _words(kind, node.text())]
        else:
            children = _significant(node, kind, language)
            if _is_group(kind, node, children):
                found.append((OPEN, node))
                pending.append((CLOSE, node))
            pending += children[::-1]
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
        return not _is_union(next(above for above in node.ancestors() if above.kind() != "type"))
    return _is_grouped(kind)


def _is_union(node: SgNode) -> bool:
    operator = node.child(1)
    return operator is not None and operator.kind() == "|"


def _words(kind: str, text: str) -> list[str]:
    if kind in ("jsx_text", "heredoc_content", "text"):
        return text.split()
    if kind == "preproc_arg":
        return re.findall(r'"(?:\\.|[^"\\])*"|\w+|[^\s\\]', re.sub(r'\s//[^"]*$', "", text))
    if kind in ("integer", "float", "number"):
        text = text.lower().replace("_", "").replace("e+", "e")
        if decimal := _DECIMAL.fullmatch(text):
            point = "." if decimal[2] or kind == "float" else ""
            text = f"{decimal[1] or 0}{point}{decimal[2]}{decimal[3] or ''}"
    return [text] if text else []


def _significant(node: SgNode, kind: str, language: Language) -> list[SgNode]:
    """The children, without comments and the punctuation that formatters add and remove."""
    children = [child for child in node.children() if not is_ignored(child.kind())]
    kinds = [child.kind() for child in children]
    if kinds == ["(", "generator_expression", ")"] or kinds == ["(", "generator_expression", ",", ")"]:
        return [children[1]]
    if kind in ("union_type", "intersection_type") and kinds[0] in ("|", "&"):
        return children[1:]
    if kind == "arrow_function":
        return [part for child in children for part in _without_brackets(child, language)]
    if kind == "jsx_element":
        return [child for child in children if child.text() not in ('{" "}', "{' '}")]
    if kind in ("class_definition", "new_expression"):
        return [child for child in children if not ("argument" in child.kind() and not child.named_children())]

    optional: tuple[str, ...] = ()
    if kind in _REDUNDANT or kind in _OPTIONAL_BRACKETS.get(language.grammar, ()):
        optional = ("(", ")")
    elif kind in ("interface_body", "object_type"):
        optional = (",", ";")
    elif language.optional_semicolons and kind not in ("for_statement", "for_clause"):
        optional = (";", "empty_statement")
    if "," in kinds[-2:] and not (kind == "subscript" and kinds.count(",") == 1):  # `x[1,]` indexes by a tuple
        trailing = -1 if kinds[-1] == "," else -2
        if kinds[-1] in (",", ")", "]", "}", ">"):
            del children[trailing], kinds[trailing]
    return [child for child, child_kind in zip(children, kinds, strict=True) if child_kind not in optional]


def _without_brackets(node: SgNode, language: Language) -> list[SgNode]:
    if node.kind() != "formal_parameters":
        return [node]
    return _significant(node, node.kind(), language)[1:-1]


def _string(node: SgNode, language: Language) -> list[SgNode | Token]:
    """A string's value and the code inside it, however it is quoted or split."""
    if not node.is_named():  # the type called `string`
        return [(node.text(), node)]
    parts: list[SgNode | Token] = []
    text = ""
    for piece in _pieces(node, language):
        if isinstance(piece, str):
            text += piece
        else:
            parts += [(f'"{text}', node), piece]
            text = ""
    parent = node.parent()
    role = parent.kind() if parent and not parts else ""
    if role == "expression_statement":  # a docstring: its words count, its layout does not
        text = " ".join(text.split())
    if role in ("pair", "property_signature") and language.family == "javascript" and not node.prev():
        return [(text, node)]
    mark = "b" if re.match(r"(?i)r?b", node.text()) else ""
    return [*parts, (f'{mark}"{text}', node)]


def _pieces(node: SgNode, language: Language) -> Iterator[str | SgNode]:
    prefix = re.split("['\"]", node.text()[:4])[0].lower() if language.grammar == "python" else ""
    literal = language.grammar in ("ruby", "php") and node.text().startswith("'")
    for child in node.named_children():
        kind = child.kind()
        if kind == "string":
            yield from _pieces(child, language)
        elif kind in _STRING_TEXT:
            text = child.text().replace("{{", "{").replace("}}", "}") if "f" in prefix else child.text()
            if literal:
                yield re.sub(r"\\(['\\])", r"\1", text)
            else:
                yield text if "r" in prefix else _ESCAPE.sub(_unescaped, text)
        elif kind not in ("string_start", "string_end") and not is_ignored(kind):
            yield child


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[1]) > 1:
        return chr(min(int(escape[1][1:], 16), 0x10FFFF))
    return _ESCAPED.get(escape[1], escape[0])
