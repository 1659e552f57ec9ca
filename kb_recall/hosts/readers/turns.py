"""What every host's transcripts become. Nothing here is masked yet."""

from enum import StrEnum
from typing import NamedTuple


class TurnKind(StrEnum):
    """The values are stored in the history's index."""

    PROMPT = "prompt"
    REFUSAL = "refusal"  # the person stopped a tool call; the text is what they said, if anything
    REPLY = "reply"
    PLAN = "plan"
    COMMAND = "command"
    EDIT = "edit"
    READ = "read"


class Scene(NamedTuple):
    """Where a conversation stands. Most hosts say it once, and it holds for the lines that follow."""

    conversation: str = ""  # the host's id; a subagent has that of its parent
    agent: str = ""  # a subagent's id
    cwd: str = ""
    cwd_hash: str = ""  # its SHA-256, where the host gives no more
    branch: str = ""
    branch_time: float = 0  # when the host last looked at the branch
    commit: str = ""  # that of HEAD at the time, where the host records it
    is_in_our_command: bool = False  # the last prompt was one of recall's slash commands


class Turn(NamedTuple):
    kind: TurnKind
    key: str  # the same in each copy that resuming or forking makes
    time: float  # in seconds since 1970
    scene: Scene
    text: str = ""  # the words, or the command line
    is_typed: bool = False  # a person wrote it, and not as a slash command
    output: str = ""  # of a command
    has_failed: bool = False  # of a command or an edit
    path: str = ""  # of an edit or a read; may be relative to the scene's `cwd`
    added: str = ""  # what an edit wrote, which may repeat lines of `removed`
    removed: str = ""


class Bookmark(NamedTuple):
    """Where to go on reading. A few turns may then come again, with the keys that they had."""

    offset: int = 0
    scene: Scene = Scene()
