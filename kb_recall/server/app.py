"""Putting the tools behind FastMCP."""

from __future__ import annotations

import gc
import inspect
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import apsw
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from pydantic import ValidationError

from kb_recall.errors import RefusedError
from kb_recall.server import markup
from kb_recall.server.call import Call
from kb_recall.server.caller import find_caller
from kb_recall.server.schemas import signature_of
from kb_recall.store import usage
from kb_recall.store.home import Home
from kb_recall.tools.arguments import as_meant
from kb_recall.tools.table import TOOLS
from kb_recall.tools.tool import Tool

LONGEST_ARGUMENT_NAME = 20
# In code mode, Codex shows 250 characters of this and no tool's description. They must be enough for a save.
INSTRUCTIONS = (
    'Project memory. To save: save_memory({content: "[tag] Title\\nSymptom and reason", files, commands, keywords}); '
    "those optional lists deliver it later. Tags: gotcha, bug, decision, rule, handoff. "
    "To search: search_features, search_history."
)
# Claude Code otherwise shows only a tool's name until the model searches for it, and so hides how to write a note.
HOST_HINTS = {"save_memory": {"anthropic/alwaysLoad": True}}


def build() -> FastMCP:
    server = FastMCP(
        "recall", INSTRUCTIONS, version=version("kb-recall"), mask_error_details=True, dereference_schemas=False
    )
    server.add_middleware(PlainArguments())
    for tool in TOOLS.values():
        hints = {"readOnlyHint": tool.only_reads, "destructiveHint": tool.previews, "openWorldHint": False}
        server.tool(
            _served(tool),
            description=inspect.getdoc(tool.function),
            annotations=hints,
            meta=HOST_HINTS.get(tool.name),
            output_schema=None,
        )
    return server


class PlainArguments(Middleware):
    """Reads arguments as the hook does, and words errors: Pydantic's own are long, and may quote a secret."""

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        message = context.message
        if tool := TOOLS.get(message.name):
            message = message.model_copy(update={"arguments": as_meant(tool, message.arguments or {})})
        try:
            return await call_next(context.copy(message=message))
        except Exception as error:
            cause = error if isinstance(error, ValidationError) else error.__cause__
            if not isinstance(cause, ValidationError):
                raise
            raise ToolError(_first_fault_of_each_argument(cause)) from None


def _first_fault_of_each_argument(error: ValidationError) -> str:
    faults: dict[str, str] = {}
    for detail in error.errors():
        if detail["loc"]:
            name = str(detail["loc"][0])[:LONGEST_ARGUMENT_NAME]  # an unknown name may be a secret in the wrong place
            faults.setdefault(name, detail["msg"])
    return " ".join(f"{name}: {fault}." for name, fault in faults.items())


def _meta() -> dict[str, Any]:
    """What the host sent beside the running call's arguments."""
    request = get_context().request_context
    return dict(request.meta or {}) if request else {}


def _served(tool: Tool) -> Callable[..., Any]:
    """`tool` without its first parameter. It runs on the event loop, so calls take turns with the open indexes."""

    async def served(**arguments: Any) -> str:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        from kb_recall.server import running  # the tools are listed sooner without the core

        home = Home.from_environment()
        started = time.perf_counter()
        status = "error"
        reply = ""
        call = None
        try:
            call = Call(home, find_caller(home, tool.name, arguments, _meta()))
            markup.refuse_leaked(arguments, tool.parameters)
            reply = running.run(tool, call, arguments)
            status = "ok"
            reply = await running.once_sent(reply)
        except RefusedError as refusal:
            status = "refused"
            raise ToolError(str(refusal)) from None
        except (OSError, apsw.Error) as error:
            raise ToolError(f"The store could not be used: {error}. Ask the user to run `recall doctor`.") from None
        finally:
            took = round((time.perf_counter() - started) * 1000)
            project = call.project_name if call else ""
            usage.log(home, "tool", tool=tool.name, project=project, status=status, chars=len(reply), ms=took)
        return reply

    signature = signature_of(tool)
    served.__name__ = tool.name
    served.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()} | {"return": str}
    served.__signature__ = signature  # type: ignore[attr-defined]
    return served
