"""What each tree-sitter grammar calls its definitions. A new language is one more row."""

from __future__ import annotations

import posixpath
from typing import NamedTuple


class Language(NamedTuple):
    """Node kinds are separated by spaces; `kind:field` says where the name is, if not in `name`."""

    grammar: str
    suffixes: str
    functions: str
    types: str = ""
    values: str = ""  # definitions only outside functions
    scopes: str = ""  # qualify the names inside them, and are no symbols themselves
    optional_semicolons: bool = False
    family: str = ""  # shared by languages between which code moves


_JAVASCRIPT = Language(
    "javascript",
    ".js .jsx .mjs .cjs",
    "function_declaration generator_function_declaration method_definition function_expression",
    "class_declaration class",
    "variable_declarator field_definition:property assignment_expression:left pair:key",
    optional_semicolons=True,
    family="javascript",
)
_TYPESCRIPT = _JAVASCRIPT._replace(
    grammar="typescript",
    suffixes=".ts .mts .cts",
    functions=f"{_JAVASCRIPT.functions} function_signature method_signature abstract_method_signature",
    types=f"{_JAVASCRIPT.types} abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module",
    values="variable_declarator public_field_definition assignment_expression:left pair:key property_signature "
    "enum_assignment",
)
_C = Language(
    "c",
    ".c",
    "function_definition:declarator preproc_function_def",
    "struct_specifier union_specifier enum_specifier type_definition:declarator",
    "declaration:declarator field_declaration:declarator enumerator preproc_def",
    family="c",
)
LANGUAGES = (
    Language(
        "python", ".py .pyi .pyw", "function_definition", "class_definition",
        "assignment:left type_alias_statement:left", optional_semicolons=True,
    ),
    _JAVASCRIPT,
    _TYPESCRIPT,
    _TYPESCRIPT._replace(grammar="tsx", suffixes=".tsx"),
    Language(
        "go", ".go", "function_declaration method_declaration method_elem", "type_spec type_alias",
        "const_spec var_spec field_declaration", optional_semicolons=True,
    ),
    Language(
        "rust", ".rs", "function_item function_signature_item macro_definition",
        "struct_item enum_item union_item trait_item type_item mod_item",
        "const_item static_item enum_variant field_declaration", scopes="impl_item:type",
    ),
    Language(
        "java", ".java", "method_declaration constructor_declaration compact_constructor_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        "variable_declarator enum_constant",
    ),
    _C,
    _C._replace(
        grammar="cpp", suffixes=".h .cc .cpp .cxx .hh .hpp .hxx",
        types=f"{_C.types} class_specifier alias_declaration concept_definition", scopes="namespace_definition",
    ),
    Language(
        "csharp", ".cs", "method_declaration constructor_declaration property_declaration local_function_statement",
        "class_declaration interface_declaration struct_declaration enum_declaration record_declaration "
        "delegate_declaration",
        "variable_declarator enum_member_declaration", scopes="namespace_declaration",
    ),
    Language(
        "ruby", ".rb .rake", "method singleton_method", "class module", "assignment:left", optional_semicolons=True,
    ),
    Language(
        "php", ".php", "function_definition method_declaration",
        "class_declaration interface_declaration trait_declaration enum_declaration",
        "const_element property_element enum_case",
    ),
    Language(
        "kotlin", ".kt .kts", "function_declaration", "class_declaration object_declaration type_alias",
        "property_declaration", optional_semicolons=True,
    ),
    Language(
        "swift", ".swift", "function_declaration protocol_function_declaration",
        "class_declaration protocol_declaration typealias_declaration", "property_declaration",
        optional_semicolons=True,
    ),
    Language(
        "scala", ".scala", "function_definition function_declaration",
        "class_definition object_definition trait_definition enum_definition type_definition",
        "val_definition:pattern var_definition:pattern", optional_semicolons=True,
    ),
    Language("lua", ".lua", "function_declaration", optional_semicolons=True),
)  # fmt: skip
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(_suffix(path))


def family_of(path: str) -> str:
    """The same for files between which code may move."""
    if language := language_of(path):
        return language.family or language.grammar
    return _suffix(path)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
