"""Finding a file's definitions, and the one that a name means."""

from __future__ import annotations

import re
from collections.abc import Collection
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kb_recall.anchors.languages import Language
from kb_recall.anchors.tokens import is_ignored

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SymbolName = tuple[str, ...]  # outermost scope first

# These hold a definition's decorators, modifiers or type.
_WRAPPERS = {
    "ambient_declaration", "const_declaration", "constant_declaration", "decorated_definition",
    "event_field_declaration", "export_statement", "field_declaration", "lexical_declaration", "property_declaration",
    "template_declaration", "variable_declaration",
}  # fmt: skip
_INTERFACES = {"interface_declaration", "protocol_declaration", "type_alias_declaration"}
_PRECEDING = {"attribute_item", "decorator"}
_ANONYMOUS_FUNCTIONS = {"arrow_function", "func_literal", "lambda", "lambda_expression", "lambda_literal"}
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_NAME_KINDS = {"name", "simple_identifier", "type_identifier", "variable_declaration"}
_ARGUMENTS = re.compile(r"(?<=\w)(<.*>|\[.+\]|\([^()]*\)$)")
_SEVERAL_NAMES = re.compile(r"^[\[{]|^[^<]*,")  # as in `[a, b] = pair`


class _Purpose(Enum):
    FUNCTION = auto()
    TYPE = auto()
    VALUE = auto()
    SCOPE = auto()


class _NodeKind(NamedTuple):
    purpose: _Purpose
    name_field: str


class _Enclosure(NamedTuple):
    """A definition that others stand inside."""

    end: int  # its offset in the file
    name: SymbolName
    is_local: bool  # whether it is, or is in, a function


_WHOLE_FILE = _Enclosure(end=0, name=(), is_local=False)


def split_name(spelling: str) -> SymbolName:
    """`A.b`, `A::b`, `A#b`, `(*A).b`, `A<T>::b()` and `A.prototype.b` are one name."""
    parts = re.split(r"[.:#/\\]+", spelling)
    cleaned = (_ARGUMENTS.sub("", part).strip("()*&'\" \n") for part in parts)
    return tuple(part for part in cleaned if part and part != "prototype")


def meanings(name: SymbolName, defined: Collection[SymbolName]) -> list[SymbolName]:
    """The definitions that `name` may mean, with or without its outer scopes."""
    if name in defined:
        return [name]
    endings = [each for each in defined if each[-len(name) :] == name]
    return [each for each in endings if each[:-1] not in endings]  # a class, not its constructor


def definitions(root: SgNode, language: Language) -> dict[SymbolName, list[SgNode]]:
    """The nodes that make up each symbol. Overloads share a name, and so are one symbol."""
    kinds = _node_kinds(language)
    found: dict[SymbolName, list[SgNode]] = {}
    enclosures: list[_Enclosure] = []
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):
        outer = _innermost_around(node, enclosures)
        purpose = kinds[node.kind()].purpose
        if purpose is _Purpose.VALUE and _is_local_variable(node, outer):
            continue
        names = [outer.name + name for name in _names(node, kinds)]
        if purpose is not _Purpose.SCOPE:
            for name in names:
                found.setdefault(name, []).extend(_with_decorators(node))
        if node.kind() != "declaration":  # in C, `struct a {...} b;` defines `a`, not `b.a`
            scope = names[0] if names else outer.name
            enclosures.append(_Enclosure(node.range().end.index, scope, _holds_locals(purpose, outer)))
    return found


def is_function_or_type(nodes: list[SgNode], language: Language) -> bool:
    """For the nodes that make up one symbol."""
    definition = _unwrapped(nodes[-1], language)
    kind = _node_kinds(language).get(definition.kind())
    return (kind is not None and kind.purpose is not _Purpose.VALUE) or _has_function_as_value(definition)


def is_interface(nodes: list[SgNode], language: Language) -> bool:
    return _unwrapped(nodes[-1], language).kind() in _INTERFACES


def _unwrapped(node: SgNode, language: Language) -> SgNode:
    kinds = _node_kinds(language)
    while node.kind() in _WRAPPERS:
        inner = [child for child in node.children() if child.kind() in kinds or child.kind() in _WRAPPERS]
        if not inner:
            break
        node = inner[0]
    return node


def _has_function_as_value(node: SgNode) -> bool:
    value = node.field("value") or node.field("right")
    return value is not None and value.kind() in _FUNCTION_VALUES


def _holds_locals(purpose: _Purpose, outer: _Enclosure) -> bool:
    """A type's values are its members, even if the type is defined inside a function."""
    if purpose is _Purpose.FUNCTION:
        return True
    if purpose is _Purpose.TYPE:
        return False
    return outer.is_local


@cache
def _node_kinds(language: Language) -> dict[str, _NodeKind]:
    listed = {
        _Purpose.FUNCTION: language.functions,
        _Purpose.TYPE: language.types,
        _Purpose.VALUE: language.values,
        _Purpose.SCOPE: language.scopes,
    }
    kinds = {}
    for purpose, entries in listed.items():
        for entry in entries.split():
            kind, _, name_field = entry.partition(":")
            kinds[kind] = _NodeKind(purpose, name_field or "name")
    return kinds


def _innermost_around(node: SgNode, enclosures: list[_Enclosure]) -> _Enclosure:
    """Those that ended before `node` are dropped from the stack."""
    start = node.range().start.index
    while enclosures and enclosures[-1].end <= start:
        enclosures.pop()
    return enclosures[-1] if enclosures else _WHOLE_FILE


def _is_local_variable(node: SgNode, outer: _Enclosure) -> bool:
    if _has_function_as_value(node):
        return False
    return outer.is_local or any(above.kind() in _ANONYMOUS_FUNCTIONS for above in node.ancestors())


def _names(node: SgNode, kinds: dict[str, _NodeKind]) -> list[SymbolName]:
    """The names that a node defines, without its outer scopes."""
    kind = node.kind()
    if kind.endswith("_specifier") and not node.field("body"):  # a use of `struct a`, not its definition
        return []
    if kind == "function_expression" and (parent := node.parent()) and parent.kind() in kinds:
        return []  # known by what it is assigned to
    names = []
    for name_node in _name_nodes(node, kinds[kind].name_field):
        if name := _spelled_name(name_node, kind):
            names.append(_receiver_type(node) + name)
    return names


def _spelled_name(name_node: SgNode, definition_kind: str) -> SymbolName:
    """Empty unless it spells exactly one name."""
    if not name_node.is_named():
        return ()
    spelling = _declared(name_node).text()
    if definition_kind in ("variable_declaration", "property_declaration"):
        spelling = spelling.partition(":")[0]  # without the type
    if _SEVERAL_NAMES.search(spelling):
        return ()
    return split_name(spelling)


def _name_nodes(node: SgNode, field: str) -> list[SgNode]:
    may_have_several = node.kind() in ("const_spec", "var_spec") or field == "declarator"
    if may_have_several:
        return node.field_children(field)
    if name := node.field(field):
        return [name]
    return [child for child in node.named_children() if child.kind() in _NAME_KINDS][:1]


def _receiver_type(node: SgNode) -> SymbolName:
    """Go defines a method outside its type."""
    receiver = node.field("receiver") if node.kind() == "method_declaration" else None
    if receiver and (owner := receiver.find(kind="type_identifier")):
        return (owner.text(),)
    return ()


def _declared(node: SgNode) -> SgNode:
    """The name inside a C declarator such as `*(*name)(int)`, or inside Rust's `&'a Name<T>`."""
    while node.kind().endswith("_declarator") or node.kind() in ("generic_type", "reference_type"):
        inner = node.field("declarator") or node.field("type") or next(iter(node.named_children()), None)
        if not inner:
            break
        node = inner
    return node


def _with_decorators(node: SgNode) -> list[SgNode]:
    while (parent := node.parent()) and parent.kind() in _WRAPPERS:
        definitions_in_it = [child for child in parent.children() if child.kind() == node.kind()]
        if len(definitions_in_it) > 1:
            break
        node = parent
    nodes = [node]
    before = node.prev()
    while before and (before.kind() in _PRECEDING or is_ignored(before.kind())):
        if before.kind() in _PRECEDING:
            nodes.insert(0, before)
        before = before.prev()
    return nodes
