"""Where a note that has been moved belongs. Every clone works out the same from the records of its moves."""

from collections import defaultdict
from typing import NamedTuple

from kb_recall.index.queries.amendments import PlacedMove
from kb_recall.store.project import PRIVATE_KBS


class NotePlace(NamedTuple):
    newest: PlacedMove
    former_slugs: frozenset[str]  # what these KBs hold of it was left behind, or came late

    @property
    def slug(self) -> str:
        """Where the newest record stands, which holds even if that KB has been renamed."""
        return self.newest.slug


def by_target(moves: list[PlacedMove]) -> dict[str, NotePlace]:
    """`moves` are oldest first. No record draws anything into a personal KB or out of one, whoever wrote it."""
    histories = defaultdict(list)
    for move in moves:
        if move.slug not in PRIVATE_KBS:
            histories[move.target].append(move)
    return {target: _after(history) for target, history in histories.items()}


def _after(history: list[PlacedMove]) -> NotePlace:
    copies = [move for move in history if move.id == history[-1].id]  # an import may have put one in another KB
    newest = next((move for move in copies if move.slug == move.destination), copies[0])
    visited = {slug for move in history for slug in (move.source, move.destination, move.slug)}
    return NotePlace(newest, frozenset(visited - {move.slug for move in copies} - set(PRIVATE_KBS)))
