"""Finding a file's definitions, and the one that a name means."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

from kb_recall.anchors.languages import Language
from kb_recall.anchors.tokens import is_ignored

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Name = tuple[str, ...]  # outermost scope first

# These hold a definition's decorators, modifiers or type.
_WRAPPERS = {
    "ambient_declaration", "const_declaration", "constant_declaration", "decorated_definition",
    "event_field_declaration", "export_statement", "field_declaration", "lexical_declaration", "property_declaration",
    "template_declaration", "variable_declaration",
}  # fmt: skip
_PRECEDING = {"attribute_item", "decorator"}
_ANONYMOUS_FUNCTIONS = {"arrow_function", "func_literal", "lambda", "lambda_expression", "lambda_literal"}
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_NAME_KINDS = {"name", "simple_identifier", "type_identifier", "variable_declaration"}
_ARGUMENTS = re.compile(r"(?<=\w)(<.*>|\[.+\]|\([^()]*\)$)")


def split_name(spelling: str) -> Name:
    """`A.b`, `A::b`, `A#b`, `(*A).b`, `A<T>::b()` and `A.prototype.b` are one name."""
    parts = re.split(r"[.:#/\\]+", spelling)
    cleaned = (_ARGUMENTS.sub("", part).strip("()*&'\" \n") for part in parts)
    return tuple(part for part in cleaned if part and part != "prototype")


def meanings(name: Name, defined: Collection[Name]) -> list[Name]:
    """The definitions that `name` may mean, with or without its outer scopes."""
    if name in defined:
        return [name]
    endings = [each for each in defined if each[-len(name) :] == name]
    return [each for each in endings if each[:-1] not in endings]  # a class, not its constructor


def definitions(root: SgNode, language: Language) -> dict[Name, list[SgNode]]:
    """The nodes that make up each symbol. Overloads share a name, and so are one symbol."""
    roles = _roles(language)
    found: dict[Name, list[SgNode]] = {}
    scopes: list[tuple[int, Name, bool]] = []  # where each ends, its name, and whether it is in a function
    for node in root.find_all(any=[{"kind": kind} for kind in roles]):
        span = node.range()
        while scopes and scopes[-1][0] <= span.start.index:
            scopes.pop()
        _, outer, local = scopes[-1] if scopes else (0, (), False)
        role, field = roles[node.kind()]
        is_variable = role == "values" and not _holds_function(node)
        if is_variable and (local or any(above.kind() in _ANONYMOUS_FUNCTIONS for above in node.ancestors())):
            continue
        names = _names(node, field)
        if node.kind() == "function_expression" and (parent := node.parent()) and parent.kind() in roles:
            names = []  # known by what it is assigned to
        if role != "scopes":
            for name in names:
                found.setdefault(outer + name, []).extend(_with_decorators(node))
        if node.kind() != "declaration":  # in C, `struct a {...} b;` defines `a`, not `b.a`
            inner = outer + names[0] if names else outer
            scopes.append((span.end.index, inner, role == "functions" or (local and role != "types")))
    return found


@cache
def _roles(language: Language) -> dict[str, tuple[str, str]]:
    return {
        kind: (role, field or "name")
        for role in ("functions", "types", "values", "scopes")
        for kind, _, field in (entry.partition(":") for entry in getattr(language, role).split())
    }


def _holds_function(node: SgNode) -> bool:
    value = node.field("value") or node.field("right")
    return value is not None and value.kind() in _FUNCTION_VALUES


def _names(node: SgNode, field: str) -> list[Name]:
    kind = node.kind()
    if kind.endswith("_specifier") and not node.field("body"):  # a use of `struct a`, not its definition
        return []
    if kind in ("const_spec", "var_spec") or field == "declarator":
        named = node.field_children(field)
    elif own := node.field(field):
        named = [own]
    else:
        named = [child for child in node.named_children() if child.kind() in _NAME_KINDS][:1]
    receiver = node.field("receiver") if kind == "method_declaration" else None
    owner = receiver.find(kind="type_identifier") if receiver else None
    spellings = [_declared(each).text() for each in named if each.is_named()]
    if kind == "variable_declaration" or kind == "property_declaration":
        spellings = [spelling.partition(":")[0] for spelling in spellings]
    names = [split_name(spelling) for spelling in spellings if not re.search(r"^[\[{]|^[^<]*,", spelling)]
    return [(owner.text(), *name) if owner else name for name in names if name]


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
        if sum(child.kind() == node.kind() for child in parent.children()) > 1:
            break
        node = parent
    nodes, before = [node], node.prev()
    while before and (before.kind() in _PRECEDING or is_ignored(before.kind())):
        if before.kind() in _PRECEDING:
            nodes.insert(0, before)
        before = before.prev()
    return nodes
