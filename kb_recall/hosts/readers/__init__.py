"""One reader for each host's transcripts, by the host's name in `hosts.HOSTS`. Cursor has none."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kb_recall.hosts.readers.reader import TranscriptReader

HOSTS_WITH_READERS = ("claude", "codex", "gemini", "copilot")


def reader_of(host: str) -> type[TranscriptReader]:
    """Each is loaded when it is asked for, since an opening reads one host's transcript at most."""
    if host == "claude":
        from kb_recall.hosts.readers.claude import ClaudeReader

        return ClaudeReader
    if host == "codex":
        from kb_recall.hosts.readers.codex import CodexReader

        return CodexReader
    if host == "gemini":
        from kb_recall.hosts.readers.gemini import GeminiReader

        return GeminiReader
    if host == "copilot":
        from kb_recall.hosts.readers.copilot import CopilotReader

        return CopilotReader
    raise KeyError(host)
