import random

import pytest

from kb_recall.anchors.naming import named_symbols
from kb_recall.anchors.source import Source
from kb_recall.search import triggers
from kb_recall.store import globs
from kb_recall.store.anchor import Anchor
from kb_recall.store.path_set import PathSet

PYTHON = b"""
MAX_AGE = 30
patches = []
config = {}
def run(): pass
def main(): pass
def charge(): pass
def prune_patches(): pass
class Store:
    def close(self): pass
    def read_all(self): pass
class Cache:
    def close(self): pass
"""
TYPESCRIPT = b"""
export const DEFAULTS = { agents: { maxDepth: 2 } };
export interface Options { depth?: number }
export const reconcile = async () => {};
export function createStore() { return { markRead() {} }; }
"""


def named(text, path="gc.py", code=PYTHON):
    return [".".join(name) for name in named_symbols(text, Source(path, code))]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("prune_patches keeps MAX_AGE days", ["prune_patches", "MAX_AGE"]),
        ("`run` is not reentrant", ["run"]),
        ("Call main() once", ["main"]),
        ("The run function forks", ["run"]),
        ("Never change `config['x']` or `patches`", ["config", "patches"]),
        ("Store.close flushes", ["Store.close"]),
        ("Cache::close and Store#read_all race", ["Cache.close", "Store.read_all"]),
        ("`close` on a Cache is lazy", ["Cache.close", "Cache"]),
        ("self.store.read_all() is slow", ["Store.read_all"]),
        ("gc.py::run forks", ["run"]),
        ("Signals are caught in the main loop", ["main"]),
        ("charge takes cents", ["charge"]),
        ("Store is not thread-safe.", ["Store"]),
    ],
)
def test_how_notes_name_symbols(text, names):
    assert named(text) == names


@pytest.mark.parametrize(
    "text",
    [
        "Keep patches for 30 days",
        "Never run this on main without a config",
        "Tests run after `git rebase main` and `npm run build`",
        "See `config.yaml`, main.py and `src/run/`",
        "Store the token, and never charge a card twice",
        "Use `--dry-run` first",
        "prune_patches_later and my_MAX_AGE are others",
    ],
)
def test_words_that_only_happen_to_be_symbols(text):
    assert named(text) == []


def test_names_in_typescript():
    text = "store.markRead runs after reconcile, up to DEFAULTS.agents.maxDepth"
    assert named(text, "a.ts", TYPESCRIPT) == ["createStore.markRead", "reconcile", "DEFAULTS.agents.maxDepth"]
    assert named("Options.depth is optional", "a.ts", TYPESCRIPT) == ["Options"]


def test_any_text_can_be_read():
    chance = random.Random(1)
    pieces = [*"`.:#()$_-/> \n\0é", "run", "Store", "prototype", "py", "::", "->", "```"]
    for _ in range(2000):
        assert set(named("".join(chance.choices(pieces, k=8)))) <= {"run", "Store"}


def test_a_set_of_paths_finds_what_trying_each_would():
    chance = random.Random(1)
    paths = {"/".join(chance.choices(["a", "b", "ab", "a.py", "c.ts"], k=chance.randint(1, 6))) for _ in range(12_000)}
    path_set = PathSet(paths)
    for _ in range(150):
        parts = chance.choices(["a", "*", "**", "*.py", "[ab]", "a?", "{b,c.ts}", "z*", "*b"], k=chance.randint(1, 3))
        anchor = Anchor("/".join(parts))
        if anchor.may_be_glob:
            regex = "|".join(globs.to_regex(reading) for reading in globs.readings(anchor.path))
            expected = triggers.regex_matches(regex, list(paths))
            assert set(path_set.under(anchor)) == set(expected), anchor
