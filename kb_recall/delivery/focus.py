"""What an event is about. It decides which notes come first, and what is shown of a long one."""

from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.store.file_parts import FilePart


class Focus(NamedTuple):
    parts: Sequence[FilePart]  # with absolute paths
    words: str  # of a prompt, a command or an error
