"""Branches are cut, stacked, renamed, rebased, squashed, deleted and reused at random, over several worktrees.

A teammate has branches too, whose names may be taken here for other work.
"""

import os
import random
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import pytest
from support.person import Person

from kb_recall.changes import applying
from kb_recall.changes.finish_feature import plan_finish
from kb_recall.changes.save_note import Draft, plan_save
from kb_recall.hook.explanation import explain
from kb_recall.hosts.event import Event, EventKind
from kb_recall.index.database import Index
from kb_recall.store.home import Home
from kb_recall.store.landing import Landing
from kb_recall.store.registry import require_project

SEEDS = range(int(os.environ.get("RECALL_TEST_SEEDS", "3")))
STEPS = 70
NAMES = ["feat/login", "fix/login", "fix/error-500-cart", "fix/error-500-avatar", "hotfix-2027-a", "hotfix-2027-b"]
NAMES += ["feat/pay", "feat/cards", "ana/search", "spike"]


@dataclass(eq=False)
class Piece:
    """What the simulation knows of one piece of work."""

    branch: str
    parent: "Piece | None"
    slug: str = ""
    notes: list = field(default_factory=list)
    has_ended: bool = False
    has_commits: bool = False

    def line(self):
        return [self, *(self.parent.line() if self.parent else [])]


class World:
    def __init__(self, person, seed):
        self.person = person
        self.chance = random.Random(seed)
        self.pieces = []
        self.serial = 0
        self.clock = 1_700_000_000
        person.git("switch", "-q", "main")
        person.git("branch", "-qD", "feat/pay")
        self.trees = {person.home / f"tree{number}": None for number in range(3)}  # and the piece that each is on
        for tree in self.trees:
            person.git("worktree", "add", "-q", "--detach", tree)
        self.teammate = Person(person.home / "bo", "Bo", clone_of=person.project)
        person.git("remote", "add", "bo", self.teammate.project)
        self.teammates_pieces = []

    def git(self, tree, *arguments):
        print(tree.name, *arguments)
        # A reflog has whole seconds, so a run would otherwise depend on the machine's speed.
        self.clock += 1
        return self.person.git(*arguments, cwd=tree, env={"GIT_COMMITTER_DATE": f"{self.clock} +0000"})

    def living(self):
        return [piece for piece in self.pieces if not piece.has_ended]

    def free_name(self):
        taken = {piece.branch for piece in self.living()}
        return self.chance.choice([name for name in NAMES if name not in taken] or [f"feat/extra-{self.serial}"])

    def step(self):
        self.serial += 1
        tree = self.chance.choice(list(self.trees))
        piece = self.trees[tree]
        moves = [self.cut, self.visit, self.restart, self.share_a_name]
        if piece:
            moves += [self.stack, self.commit, self.commit, self.save, self.save, self.rename, self.rebase, self.end]
            moves += [self.look_back, self.delegate]
        self.chance.choice(moves)(tree, piece)
        for each, its_piece in self.trees.items():
            self.check_opening(each, its_piece)

    def cut(self, tree, _):
        self.begin(tree, None, "main")

    def stack(self, tree, piece):
        if not any(each.has_commits for each in piece.line()):  # or there is nothing to build on
            self.commit(tree, piece)
        self.begin(tree, piece, *self.chance.choice([[], [piece.branch]]))

    def restart(self, tree, _):
        """Cut wherever the worktree happens to be, and then moved to where it belongs."""
        parent = self.chance.choice([None, *(piece for piece in self.living() if piece.has_commits)])
        target = parent.branch if parent else "main"
        if self.git(tree, "rev-parse", target) != self.git(tree, "rev-parse", "HEAD"):  # or git logs no move
            self.begin(tree, parent, reset_to=target)

    def begin(self, tree, parent, *start, reset_to=""):
        piece = Piece(self.free_name(), parent)
        self.git(tree, "switch", "-qc", piece.branch, *start)
        if reset_to:
            self.git(tree, "reset", "-q", "--hard", reset_to)
        self.pieces.append(piece)
        self.trees[tree] = piece
        if self.chance.random() < 0.6:
            self.save(tree, piece)

    def share_a_name(self, tree, _):
        """Bo has a branch with a handoff, and the same name is then cut here for other work."""
        theirs = Piece(self.chance.choice(["fix/tests", "wip"]) + f"-{self.serial}", None)
        self.teammate.git("switch", "-qc", theirs.branch, "main")
        self.teammate.commit(f"Bo's work {self.serial}")
        self.teammate.switch("main")
        self.git(tree, "fetch", "-q", "bo")
        self.save_as_teammate(theirs)
        piece = Piece(theirs.branch, None)
        self.git(tree, "switch", "-qc", piece.branch, "main")
        self.commit(tree, piece)
        self.pieces.append(piece)
        self.trees[tree] = piece
        if self.chance.random() < 0.6:
            self.save(tree, piece)

    def save_as_teammate(self, piece):
        """As it would be here after a sync."""
        piece.slug = piece.branch.removeprefix("fix/")
        folder = self.person.kb / piece.slug
        self.person.write(folder / "README.md", f"---\nbranches: [{piece.branch}]\n---\n")
        note = f"- **2026-01-01** [id:b{self.serial:07}]: **[handoff] Next**\n"
        note += '  <!-- recall {"at":"2026-01-01T10:00:00Z"} -->\n'
        self.person.write(folder / "memories-bo.md", note)
        self.teammates_pieces.append(piece)

    def visit(self, tree, _):
        if idle := [piece for piece in self.living() if piece not in self.trees.values()]:
            self.trees[tree] = self.chance.choice(idle)
            self.git(tree, "switch", "-q", self.trees[tree].branch)

    def commit(self, tree, piece):
        piece.has_commits = True
        self.serial += 1
        self.person.write(tree / f"file{self.serial}", "text")
        self.git(tree, "add", "-A")
        self.git(tree, "commit", "-qm", f"Work {self.serial}")

    def rename(self, tree, piece):
        piece.branch = self.free_name()
        self.git(tree, "branch", "-m", piece.branch)

    def rebase(self, tree, piece):
        is_stacked = piece.parent and not piece.parent.has_ended
        self.git(tree, "rebase", "-q", piece.parent.branch if is_stacked else "main")

    def end(self, tree, piece):
        """Squashed or dropped, then deleted. Its name is free again."""
        status = self.chance.choice(["finished", "abandoned"])
        self.git(tree, "switch", "-q", "--detach", "main")
        if status == "finished":
            self.git(self.person.project, "merge", "-q", "--squash", piece.branch)
            self.git(self.person.project, "commit", "-qm", "Squashed", "--allow-empty")
        self.git(tree, "branch", "-qD", piece.branch)
        if piece.slug:
            with self.index(tree) as index:
                finish = plan_finish(index, piece.slug, status, lambda *_: Landing(), drop=piece.notes)
                applying.apply(index, finish.plan)
        piece.has_ended = True
        self.trees[tree] = None

    def look_back(self, tree, piece):
        self.save(tree, piece)
        self.commit(tree, piece)
        self.git(tree, "switch", "-q", "--detach")
        self.save(tree, piece)
        self.git(tree, "switch", "-q", piece.branch)

    def delegate(self, tree, piece):
        folder = tree / f".claude/worktrees/agent-a{self.serial:07}"
        self.git(tree, "worktree", "add", "-q", "-b", f"worktree-{folder.name}", folder, "main")
        self.save(folder, piece)
        self.check_opening(folder, piece)
        self.git(tree, "worktree", "remove", folder)

    @contextmanager
    def index(self, tree):
        with closing(Index(require_project(Home(str(self.person.store)), str(tree)))) as index:
            index.refresh()
            yield index

    def save(self, tree, piece):
        with self.index(tree) as index:
            save = plan_save(index, Draft(f"[gotcha] {self.chance.getrandbits(64):x}"))
            applying.apply(index, save.plan)
        print(tree.name, "saved to", save.slug)
        assert save.slug not in [
            "_project",
            *(other.slug for other in self.pieces + self.teammates_pieces if other is not piece),
        ]
        assert piece.slug in ("", save.slug)
        piece.slug = save.slug
        piece.notes.append(save.key)

    def check_opening(self, tree, piece):
        with self.index(tree) as index:
            explanation = explain(index, Event(EventKind.START, "", "", str(tree), is_trial=True))
        line = piece.line() if piece else []
        assert explanation.slug == (piece.slug if piece else "_project"), tree.name
        assert set(explanation.work.ancestors) <= {each.slug for each in line[1:]}, tree.name
        related_notes = {note for each in line for note in each.notes}
        assert {each.entry.id for each in explanation.delivered if each.entry.id} <= related_notes
        if piece and piece.parent and piece.parent.slug and not piece.parent.has_ended:
            assert explanation.work.parent == piece.parent.slug, tree.name


@pytest.mark.parametrize("seed", SEEDS)
def test_no_save_lands_in_and_no_opening_comes_from_unrelated_work(ana, seed, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(ana.env))
    world = World(ana, seed)
    for _ in range(STEPS):
        world.step()
    assert len([piece for piece in world.pieces if piece.notes]) > 3
    with world.index(ana.project) as index:
        for piece in world.teammates_pieces:
            assert index.feature(piece.slug).branches == (piece.branch,)
            assert index.notes.handoffs(piece.slug)
