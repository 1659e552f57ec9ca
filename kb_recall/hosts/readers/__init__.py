"""One reader for each host's transcripts, by the host's name in `hosts.HOSTS`. Cursor has none."""

from kb_recall.hosts.readers.claude import ClaudeReader
from kb_recall.hosts.readers.codex import CodexReader
from kb_recall.hosts.readers.copilot import CopilotReader
from kb_recall.hosts.readers.gemini import GeminiReader
from kb_recall.hosts.readers.reader import TranscriptReader

READERS: dict[str, type[TranscriptReader]] = {
    "claude": ClaudeReader,
    "codex": CodexReader,
    "gemini": GeminiReader,
    "copilot": CopilotReader,
}
