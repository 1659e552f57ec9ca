"""Putting the tools behind FastMCP."""

from __future__ import annotations

import gc
import inspect
import os
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import apsw
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from pydantic import ValidationError

from kb_recall.context import calls
from kb_recall.errors import RefusedError
from kb_recall.server.call import Call
from kb_recall.server.tools import READING, REWRITING, WRITING
from kb_recall.store import usage
from kb_recall.store.home import Home

INSTRUCTIONS = "Memory for this project, kept per feature branch. Hooks deliver it; use these tools to save and search."


def build() -> FastMCP:
    server = FastMCP(
        "recall", INSTRUCTIONS, version=version("kb-recall"), mask_error_details=True, dereference_schemas=False
    )
    server.add_middleware(PlainArgumentErrors())
    for tool in (*READING, *WRITING, *REWRITING):
        hints = {"readOnlyHint": tool in READING, "destructiveHint": tool in REWRITING, "openWorldHint": False}
        server.tool(_served(tool), description=inspect.getdoc(tool), annotations=hints, output_schema=None)
    return server


class PlainArgumentErrors(Middleware):
    """Pydantic's own message is long, and quotes the arguments, which may hold a secret."""

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        try:
            return await call_next(context)
        except Exception as error:
            cause = error if isinstance(error, ValidationError) else error.__cause__
            if not isinstance(cause, ValidationError):
                raise
            faults = {str(each["loc"][0])[:20]: each["msg"] for each in reversed(cause.errors()) if each["loc"]}
            raise ToolError(" ".join(f"{name}: {fault}." for name, fault in faults.items())) from None


def _served(tool: Callable[..., str]) -> Callable[..., Any]:
    """`tool` without its first parameter. It runs on the event loop, so calls take turns with the open indexes."""

    async def served(**arguments: Any) -> str:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        home, started, status, reply = Home.from_environment(), time.perf_counter(), "error", ""
        call = Call(home, calls.collect(home, tool.__name__, arguments) or calls.Caller(os.getcwd()))
        try:
            reply, status = tool(call, **arguments), "ok"
        except RefusedError as refusal:
            status = "refused"
            raise ToolError(str(refusal)) from None
        except (OSError, apsw.Error) as error:
            raise ToolError(f"The store could not be used: {error}. Ask the user to run `recall doctor`.") from None
        finally:
            took = round((time.perf_counter() - started) * 1000)
            usage.log(
                home, "tool", tool=tool.__name__, project=call.project_name, status=status, chars=len(reply), ms=took
            )
        return reply

    signature = inspect.signature(tool, eval_str=True)
    parameters = list(signature.parameters.values())[1:]
    served.__name__ = tool.__name__
    served.__annotations__ = {each.name: each.annotation for each in parameters} | {"return": str}
    served.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return served
