"""What every host's replies are made from."""

from enum import StrEnum
from typing import NamedTuple

from kb_recall.hosts.event import Event
from kb_recall.hosts.payload import JsonObject


class Verdict(StrEnum):
    """There is no way to grant a permission."""

    BLOCK = "block"  # the prompt is not sent
    DENY = "deny"  # the tool does not run
    ASK = "ask"  # the person decides whether it runs


class Reply(NamedTuple):
    verdict: Verdict | None = None
    reason: str = ""  # for the verdict
    context: str = ""  # for the model
    notice: str = ""  # for the person


SILENCE = Reply()


def in_claude_form(event: Event, reply: Reply) -> JsonObject:
    """Other hosts have taken this form up."""
    if reply.verdict is Verdict.BLOCK:
        return {"decision": "block", "reason": reply.reason}
    output: JsonObject = {}
    if specific := context_and_decision(reply):
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if reply.notice:
        output["systemMessage"] = reply.notice
    return output


def context_and_decision(reply: Reply) -> JsonObject:
    output = {}
    if reply.context:
        output["additionalContext"] = reply.context
    if reply.verdict in (Verdict.DENY, Verdict.ASK):
        output["permissionDecision"] = str(reply.verdict)
        output["permissionDecisionReason"] = reply.reason
    return output
