"""Bringing the index up to date with the hosts' transcripts."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from kb_recall.history import commands, deeds, discovery
from kb_recall.history.answers import AnsweredSecrets
from kb_recall.history.belonging import Belonging, Whose
from kb_recall.history.branch_times import BranchTimes
from kb_recall.history.cleaning import Cleaner
from kb_recall.history.discovery import TranscriptFile
from kb_recall.history.passages import passages_of
from kb_recall.history.secret_values import SecretValues
from kb_recall.hosts.readers.turns import Bookmark, Scene, Turn, TurnKind
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import KnownTranscript, PassedOver, key_of

BATCH_TURNS = 500
GROUP_BYTES = 15_000_000
SEALED_BYTES = 4096


class TranscriptIndexer:
    def __init__(self, history: HistoryIndex, files: list[TranscriptFile]) -> None:
        self._history = history
        self._files = files
        self._belonging = Belonging(history.project)
        self._branch_times = BranchTimes()
        self._passed_over: dict[int, PassedOver] = {}
        self._starts: dict[str, discovery.TranscriptStart] = {}

    @cached_property
    def _cleaner(self) -> Cleaner:
        return Cleaner(self._history.project, is_for_bulk=True)

    def forget_what_is_gone(self) -> None:
        """Transcripts that were deleted, and those that were rewritten rather than added to."""
        stamps = self._history.transcripts.stamps()
        if self._history.connection.meta("boundary") != self._belonging.boundary():
            self._start_again(list(stamps))
            return
        present = {file.path for file in self._files}
        gone = [path for path in stamps if path not in present]
        for file in self._files:
            if stamps.get(file.path, file.stamp) != file.stamp and not self._has_only_grown(file):
                gone.append(file.path)
        if gone:
            with self._history.forgetting():
                self._forget(gone)

    def _start_again(self, paths: list[str]) -> None:
        with self._history.forgetting():
            self._forget(paths)
            self._history.transcripts.reconsider_all()
            self._history.connection.set_meta("boundary", self._belonging.boundary())

    def _forget(self, paths: list[str]) -> None:
        for row in self._history.transcripts.with_their_forks(paths):
            self._history.passages.remove_of_transcript(row)
            self._history.transcripts.remove(row)

    def _has_only_grown(self, file: TranscriptFile) -> bool:
        known = self._history.transcripts.at(file.path)
        if known is None:
            return False
        offset = _bookmark_in(known).offset
        try:
            return offset > 0 and file.size > known.size and _seal(file.path, offset) == known.seal
        except OSError:
            return False

    def unread(self) -> list[list[TranscriptFile]]:
        """Those with something new, in groups that are worth a transaction. An original comes before its forks."""
        stamps = self._history.transcripts.stamps()
        self._passed_over = self._history.transcripts.passed_over()
        changed = [file for file in self._files if stamps.get(file.path) != file.stamp and not self._is_passed(file)]
        self._starts = {file.path: discovery.start_of(file) for file in changed}
        return _in_groups(sorted(changed, key=lambda file: (self._starts[file.path].time, file.birth)))

    def _is_passed(self, file: TranscriptFile) -> bool:
        passed = self._passed_over.get(key_of(file.path))
        return passed is not None and passed.stamp == file.stamp

    def read(self, files: list[TranscriptFile]) -> None:
        with self._history.passages.adding():
            for file in files:
                with suppress(OSError):  # it is tried again next time
                    self._read_one(file)

    def _read_one(self, file: TranscriptFile) -> None:
        if known := self._history.transcripts.at(file.path) or self._admit(file):
            self._read_on(file, known)
        else:
            self._history.transcripts.pass_over(key_of(file.path), PassedOver(file.stamp, file.size))

    def _admit(self, file: TranscriptFile) -> KnownTranscript | None:
        """None if no part of the conversation is this project's."""
        is_ours = self._belonging.is_ours_at_start(file, self._starts[file.path])
        if not (is_ours or self._has_moved_here(file)):
            return None
        return KnownTranscript(self._history.transcripts.add(file.path), is_ours)

    def _has_moved_here(self, file: TranscriptFile) -> bool:
        passed = self._passed_over.get(key_of(file.path))
        looked_at = passed.size if passed and passed.size < file.size else 0
        if not self._belonging.is_named_in(file, looked_at):
            return False
        return any(self._belonging.whose(turn.scene, turn.time) is Whose.OURS for turn in file.reader().turns())

    def _read_on(self, file: TranscriptFile, known: KnownTranscript) -> None:
        reader = file.reader(_bookmark_in(known))
        is_ours = known.is_ours
        answers = AnsweredSecrets()
        recognised = SecretValues()
        for batch in _in_batches(reader.turns()):
            ours = []
            for turn in batch:
                is_ours = self._belonging.remains_ours(turn, was_ours=is_ours)
                if is_ours and turn.scene.conversation:
                    ours.append(_without_recall(answers.masked(turn)))
            new, copies = self._new_and_copies(known.row, ours)
            recognised.add_distinctive(self._secrets_in(file, known.row, copies))
            self._store(file, known.row, new, recognised)
        bookmark = reader.bookmark
        # Secrets may not be stored, so the next reading has to come across them again.
        if answers.matters_later or recognised:
            bookmark, is_ours = _bookmark_in(known), known.is_ours
        seal = _seal(file.path, bookmark.offset)
        read = KnownTranscript(known.row, is_ours, file.stamp, file.size, json.dumps(bookmark), seal)
        self._history.transcripts.update(read)

    def _new_and_copies(self, transcript: int, turns: list[Turn]) -> tuple[list[Turn], list[Turn]]:
        by_key = {key_of(f"{turn.key}\n{turn.path}\n{turn.text}"): turn for turn in turns}
        new_keys = self._history.transcripts.claim(transcript, by_key)
        new = [self._placed(turn) for key, turn in by_key.items() if key in new_keys]
        copies = [turn for key, turn in by_key.items() if key not in new_keys]
        return new, copies

    def _secrets_in(self, file: TranscriptFile, transcript: int, turns: list[Turn]) -> list[str]:
        """These turns are stored already, and new ones may repeat their secrets."""
        for turn in turns:
            passages_of(turn, file.host, transcript, self._cleaner)  # only so that the cleaner meets them
        return self._cleaner.take_secrets_met()

    def _placed(self, turn: Turn) -> Turn:
        """With its branch, and with its path given from the project's root. A file outside the project has none."""
        branch = self._branch_times.branch_of(turn, self._belonging.folder_of(turn.scene))
        if branch != turn.scene.branch:
            turn = turn._replace(scene=turn.scene._replace(branch=branch))
        if turn.path:
            turn = turn._replace(path=self._belonging.relative(turn.path, turn.scene))
        return turn

    def _store(self, file: TranscriptFile, transcript: int, turns: list[Turn], secrets: SecretValues) -> None:
        """The turns are new, and this project's. They are not masked yet, and their secrets are added to `secrets`."""
        passages = [each for turn in turns for each in passages_of(turn, file.host, transcript, self._cleaner)]
        edits = deeds.edits_in(turns, self._cleaner)
        commits = deeds.commits_in(turns, self._cleaner)
        secrets.add_distinctive(self._cleaner.take_secrets_met())
        if secrets:
            passages = [each._replace(text=secrets.removed_from(each.text)) for each in passages]
            commits = [each._replace(text=secrets.removed_from(each.text)) for each in commits]
        self._history.passages.add(passages)
        self._history.deeds.add(transcript, edits, commits)


def _without_recall(turn: Turn) -> Turn:
    if turn.kind is not TurnKind.COMMAND or not commands.runs_recall(turn.text):
        return turn
    rest = commands.without_recall(turn.text[: commands.SEARCHED_CHARS])
    if not rest:
        return turn._replace(text="", output="")
    if turn.has_failed:
        return turn._replace(text=rest, output=commands.only_errors(turn.output))
    return turn._replace(text=rest, output=deeds.only_printed_commits(turn.output))


def _in_groups(files: list[TranscriptFile]) -> list[list[TranscriptFile]]:
    groups: list[list[TranscriptFile]] = []
    room = 0
    for file in files:
        if room <= 0:
            groups.append([])
            room = GROUP_BYTES
        groups[-1].append(file)
        room -= file.size
    return groups


def _in_batches(turns: Iterator[Turn]) -> Iterator[list[Turn]]:
    while batch := list(islice(turns, BATCH_TURNS)):
        yield batch


def _bookmark_in(known: KnownTranscript) -> Bookmark:
    if not known.bookmark:
        return Bookmark()
    offset, scene = json.loads(known.bookmark)
    return Bookmark(offset, Scene(*scene))


def _seal(path: str, offset: int) -> int:
    """Changes if the file is replaced, or if anything before the offset has grown or shrunk."""
    with open(path, "rb") as file:
        start = file.read(min(offset, SEALED_BYTES))
        file.seek(max(offset - SEALED_BYTES, 0))
        end = file.read(min(offset, SEALED_BYTES))
        return zlib.crc32(start + end + str(os.fstat(file.fileno()).st_ino).encode())
