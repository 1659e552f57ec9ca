"""Which version of each source this checkout has, and whether the KB has followed a later one."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from kb_recall import git
from kb_recall.importers import origin
from kb_recall.importers.earlier_notes import Imprint
from kb_recall.importers.places import Places, SourceFile
from kb_recall.index.provenance import Provenance, checkout_mark

GONE = ""  # the version of a file that is not there
_DIGITS = 12
_GIT_SECONDS = 60


class Versions:
    """A version is git's hash of the file, which outlasts the rebase or squash of the commit that had it."""

    def __init__(
        self, places: Places, sources: set[SourceFile], imprints: Mapping[SourceFile, set[Imprint]], user: str
    ) -> None:
        self._root = os.path.realpath(places.root)
        self._imprints = imprints
        self._user = user
        self._checkout = checkout_mark(places.root)
        paths = {source: os.path.realpath(places.path_of(source)) for source in sources}
        paths = {source: path for source, path in paths.items() if path.isprintable()}  # git takes one a line
        self._names = {  # as git knows them
            source: os.path.relpath(path, self._root).replace(os.sep, "/")
            for source, path in paths.items()
            if origin.is_inside(path, self._root)
        }
        on_disk = {source: path for source, path in paths.items() if os.access(path, os.R_OK)}
        self._blobs = self._hashes(on_disk, "hash-object", "--stdin-paths")
        in_commit = {source: f"HEAD:./{name}" for source, name in self._names.items()}
        self._bases = self._hashes(in_commit, "cat-file", "--batch-check=%(objectname)")

    def provenance(self, source: SourceFile) -> Provenance:
        """What this import leaves on all that it writes for the source."""
        blob = self.blob(source)
        base = self._bases.get(source, GONE)
        is_only_here = blob != base and not source.root
        return Provenance(
            source.root,
            blob=blob,
            base=base,
            checkout=self._checkout if is_only_here else "",
            round=self._last_round(source) + 1,
            commits=len(self._own_past[self._names.get(source, "")]),
        )

    def is_committed(self, source: SourceFile) -> bool:
        return source in self._bases

    def blob(self, source: SourceFile) -> str:
        return self._blobs.get(source, GONE)

    def was_ever_committed(self, source: SourceFile) -> bool:
        return bool(self._own_past[self._names.get(source, "")])

    def is_behind(self, source: SourceFile) -> bool:
        """Whether the last import read a version of the file that this checkout has not come to."""
        if source not in self._names:
            return False
        last_round = self._last_round(source)
        last = [each for each in self._imprints.get(source, ()) if each.provenance.round == last_round]
        return not all(self._has_come_to(source, imprint) for imprint in last)

    def _last_round(self, source: SourceFile) -> int:
        return max((each.provenance.round for each in self._imprints.get(source, ())), default=0)

    def _has_come_to(self, source: SourceFile, imprint: Imprint) -> bool:
        theirs = imprint.provenance
        name = self._names[source]
        if theirs.blob == self.blob(source) or theirs.blob in self._own_past[name]:
            return True
        if theirs.blob in self._past_of_any_branch[name]:
            return False
        # No commit here has that version. One's own has been edited or amended since, unless another checkout has it.
        is_own = imprint.author == self._user and theirs.checkout in ("", self._checkout)
        return is_own or self._has_moved_on_from(source, theirs)

    def _has_moved_on_from(self, source: SourceFile, theirs: Provenance) -> bool:
        """Of another checkout's version. It may be in a commit that was never fetched, or have been in none."""
        has_their_start = theirs.base == GONE or theirs.base in self._own_past[self._names[source]]
        was_committed = theirs.blob == theirs.base != GONE
        known_before = {theirs.base, *(each.provenance.blob for each in self._imprints[source])}
        if theirs.blob == theirs.base == GONE and source in self._bases:  # they have committed its deletion
            return False
        return has_their_start and not was_committed and self.blob(source) not in known_before

    @cached_property
    def _own_past(self) -> dict[str, list[str]]:
        return self._past_of("HEAD")

    @cached_property
    def _past_of_any_branch(self) -> dict[str, list[str]]:
        return self._past_of("--branches", "--remotes")

    def _past_of(self, *revisions: str) -> dict[str, list[str]]:
        """The version that each commit gave a source, by git's name for it."""
        if not self._names:  # git would list the past of every file
            return defaultdict(list)
        options = ["--stdin", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature"]
        options += ["--root", "-m", "--full-history", "--relative"]
        fields = self._ask(["--", *self._names.values()], "log", *options, *revisions).split("\0")
        past = defaultdict(list)
        for change, name in zip(fields[::2], fields[1::2], strict=False):
            *_, blob, status = change.split()
            past[name].append(GONE if status == "D" else blob[:_DIGITS])
        return past

    def _hashes(self, questions: dict[SourceFile, str], *command: str) -> dict[SourceFile, str]:
        """Without those that git has none for."""
        if not questions:
            return {}
        answers = zip(questions, self._ask(list(questions.values()), *command).splitlines(), strict=False)
        return {source: answer[:_DIGITS] for source, answer in answers if answer.isalnum()}

    def _ask(self, lines: list[str], *command: str) -> str:
        """Empty where there is no repository, or no commit yet."""
        stdin = os.fsencode("".join(f"{line}\n" for line in lines))
        literally = {"GIT_LITERAL_PATHSPECS": "1"}
        try:
            return os.fsdecode(git.run_bytes(self._root, *command, stdin=stdin, env=literally, timeout=_GIT_SECONDS))
        except git.GitFailedError:
            return ""
