"""Loading, ahead of the first event, what a hook's own process loads only when it must."""

import importlib
import pkgutil

from kb_recall import changes, delivery, hook, hosts, index, shell, store
from kb_recall.hosts import readers
from kb_recall.index import languages
from kb_recall.store import front_matter, markdown

PACKAGES = (store, shell, index, delivery, changes, hosts, readers, hook)
OTHER_MODULES = (
    "kb_recall.anchors.fingerprints",
    "kb_recall.anchors.surveying",
    "kb_recall.search.guard_triggers",
    "kb_recall.search.named_features",
    "kb_recall.search.wording",
    "kb_recall.history.recap",
    "kb_recall.reports.receipts",
    "kb_recall.sharing.branches",
    "datetime",
    "filelock",
    "re2",
    "Stemmer",
)


def warm_up() -> None:
    """Opens no database file: a connection must not be carried across a fork."""
    for package in PACKAGES:
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in OTHER_MODULES:
        importlib.import_module(name)
    # Each parser sets itself up on first use.
    shell.read("cd src && make > log", "/")
    markdown.blocks(["# Heading", "- item"])
    front_matter.parse("---\nbranches: [main]\n---\n")
    languages.language_of("")
