"""What a tool is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:  # the server lists the tools sooner without these
    from kb_recall.changes.plans import Plan
    from kb_recall.delivery.calls import Caller
    from kb_recall.index.database import Index


class PlanningCall(Protocol):
    """What a tool that proposes a change needs of its surroundings. The server and the hook each provide it."""

    caller: Caller

    def index(self, project: str) -> Index: ...


class ReadingCall(PlanningCall, Protocol):
    result_chars: int


class SpanningCall(ReadingCall, Protocol):
    """For a tool that can read several projects at once."""

    def fresh_indexes(self, projects: str) -> list[Index]: ...


class Answer(NamedTuple):
    """What a tool that only reads gives back."""

    text: str
    shown: Sequence[str] = ()  # the keys of what the model now has in full, which need not be delivered to it


class Proposal(NamedTuple):
    """What a tool that changes a KB gives back. Nothing has been written yet."""

    project_index: Index
    plan: Plan
    receipt: Callable[[], str]  # words the reply, once the plan is applied
    saved_key: str = ""  # of the note that the model has just saved


class Tool(NamedTuple):
    function: Callable[..., Answer | Proposal]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def parameters(self) -> dict[str, object]:
        """Those that a model gives, with their annotations."""
        annotations = self.function.__annotations__
        return {name: kind for name, kind in annotations.items() if name not in ("call", "return")}

    @property
    def required(self) -> list[str]:
        names = list(self.parameters)
        return names[: len(names) - len(self.function.__defaults__ or ())]

    @property
    def only_reads(self) -> bool:
        return self.function.__annotations__["return"] is Answer

    @property
    def spans_projects(self) -> bool:
        return self.function.__annotations__["call"] is SpanningCall

    @property
    def previews(self) -> bool:
        """Whether a change that needs a yes comes back as a diff, to be written by a second call with `confirm`."""
        return "confirm" in self.parameters
