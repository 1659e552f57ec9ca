"""What a KB's clone needs in its own .git, so that plain git merges it well and sends only what it should."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from kb_recall import bundled, git
from kb_recall.store import files
from kb_recall.store.home import read_small
from kb_recall.store.project import PERSONAL_KB, Project

HOOKS_FOLDER = "recall-hooks"  # in .git, as is the stamp
_STAMP_FILE = "recall-driver"

# The rule after `session-state` keeps a feature whose name ends so, since only files of that name are 0.3.0's.
IGNORE_RULES = [
    f"/{PERSONAL_KB}/",
    "/features.md",
    "/*session-state",
    "!/*session-state/",
    "*.tmp",
    "*.tmp-*",
    ".DS_Store",
]
# The user's global rules are for code, where `logs` and `tags` are junk. Here they are features.
_NEVER_IGNORED = ["!/[!.]*/", "!/[!.]*/README.md", "!/[!.]*/memories-*.md", "!/kb.json", "!/.gitignore"]
_OUR_EXCLUDES = [*_NEVER_IGNORED, *IGNORE_RULES]
# In .git/info, where they outrank any .gitattributes that a pull may bring.
_ATTRIBUTES = ["* -filter", "*.md merge=recall", "/kb.json merge=recall", "/.gitignore merge=union"]
_SETTINGS = {
    "core.symlinks": "false",  # a pulled link becomes a plain file
    "core.safecrlf": "false",  # a KB reads the same with any line ends
    "core.logAllRefUpdates": "true",  # the reflog shows that a remote's history was rewritten
}
# Those whose presence alone changes nothing in what git does.
_HOOKS = (
    "applypatch-msg", "commit-msg", "post-applypatch", "post-checkout", "post-commit", "post-index-change",
    "post-merge", "post-receive", "post-rewrite", "post-update", "pre-applypatch", "pre-auto-gc", "pre-commit",
    "pre-merge-commit", "pre-push", "pre-rebase", "pre-receive", "prepare-commit-msg", "reference-transaction",
    "sendemail-validate", "update",
)  # fmt: skip


def complete(project: Project) -> None:
    """Git keeps drivers and hooks in a clone's own settings, so every clone needs this once."""
    if not os.path.isdir(project.git_dir) or _is_complete(project):
        return
    recall = shlex.quote(_with_slashes(bundled.executable("recall")))
    with files.locked(project.home.lock_path):
        _put_first(_exclude_path(project), _OUR_EXCLUDES)
        _put_first(os.path.join(project.git_dir, "info", "attributes"), _ATTRIBUTES)
        _write_hooks(project, recall)
        try:
            for name, value in (_SETTINGS | {"merge.recall.driver": f"{recall} merge-driver %O %A %B %P"}).items():
                _configure(project, name, value)
            # A folder that the user has set stays listed before ours, which runs the hooks in it.
            _configure(project, "--replace-all", "core.hooksPath", f".git/{HOOKS_FOLDER}", f"{HOOKS_FOLDER}$")
            _point_worktrees_at_hooks(project)
        except git.GitError:
            return  # notes are kept even where git is missing
        stamp = os.fsencode(_stamp(project))
        files.write_bytes(os.path.join(project.git_dir, _STAMP_FILE), stamp, durable=False)


def has_users_ignore_rules(project: Project) -> bool:
    lines = read_small(_exclude_path(project)).splitlines()
    return any(line and not line.startswith("#") and line not in _OUR_EXCLUDES for line in lines)


def _exclude_path(project: Project) -> str:
    return os.path.join(project.git_dir, "info", "exclude")


def _is_complete(project: Project) -> bool:
    """Not for a clone made by hand, nor after it or kb-recall has moved, or its hooks folder was replaced."""
    is_stamped = read_small(os.path.join(project.git_dir, _STAMP_FILE)) == _stamp(project)
    return is_stamped and HOOKS_FOLDER in read_small(os.path.join(project.git_dir, "config"))


def _stamp(project: Project) -> str:
    """The paths that the settings hold."""
    return f"{sys.prefix}\n{project.git_dir}"


def _configure(project: Project, *arguments: str) -> None:
    git.run(project.folder, "config", "--file", os.path.join(project.git_dir, "config"), *arguments)


def _put_first(path: str, rules: list[str]) -> None:
    """The last rule that matches wins, so the user's own follow ours."""
    own = [line for line in read_small(path).splitlines() if line and line not in rules]
    files.write_bytes(path, "".join(f"{line}\n" for line in [*rules, *own]).encode(), durable=False)


def _write_hooks(project: Project, recall: str) -> None:
    folder = os.path.join(project.git_dir, HOOKS_FOLDER)
    script = Path(__file__).with_name("git-hook.sh").read_text("utf-8").replace("@@recall", recall)
    for name in _HOOKS:
        path = os.path.join(folder, name)
        files.write_bytes(path, script.encode(), durable=False)
        os.chmod(path, 0o755)


def _point_worktrees_at_hooks(project: Project) -> None:
    """The clone's own path to them is relative, so that it outlasts a move. A linked worktree needs the whole path."""
    included = "recall-worktrees"
    hooks = _with_slashes(os.path.join(project.git_dir, HOOKS_FOLDER))
    git.run(project.folder, "config", "--file", os.path.join(project.git_dir, included), "core.hooksPath", hooks)
    _configure(project, "includeIf.gitdir:.git/worktrees/.path", included)


def _with_slashes(path: str) -> str:
    """As git's shell wants a path on Windows."""
    return path.replace(os.sep, "/")
