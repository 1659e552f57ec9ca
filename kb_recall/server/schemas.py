"""A tool's parameters in the form from which Pydantic makes the shortest schema."""

import inspect
from types import UnionType
from typing import Annotated, Any, get_args, get_origin

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from kb_recall.tools.tool import Tool

Unset = SkipJsonSchema[None]


def signature_of(tool: Tool) -> inspect.Signature:
    declared = inspect.signature(tool.function).parameters
    parameters = [declared[name].replace(annotation=_for_pydantic(kind)) for name, kind in tool.parameters.items()]
    return inspect.Signature(parameters, return_annotation=str)


def _for_pydantic(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        kind, description = get_args(annotation)
        return Annotated[_for_pydantic(kind), Field(description=description)]
    if get_origin(annotation) is UnionType:  # None stands for leaving it out, which a model need not be told
        return get_args(annotation)[0] | Unset
    return annotation
