"""Who makes a KB's commits: the person as the project's own repository knows them, with their signature."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence

from kb_recall import git
from kb_recall.sharing.clone import Clone, read_settings
from kb_recall.sharing.failures import NeedsPersonError, quoted
from kb_recall.store import files
from kb_recall.store.author import username

SIGNING_SECONDS = 30
_FROM_THE_PROJECT = ("user.email", "user.signingkey", "author.email", "committer.email", "commit.gpgsign", "gpg.")


class Committer:
    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self.name = username(clone.project)
        applying = [
            *(each for each in clone.settings if each.scope != "local"),
            *read_settings(clone.project.root),
            *(each for each in clone.settings if each.scope == "local"),  # a choice made for this KB comes first
        ]
        self._settings = {each.name: each.value for each in applying if each.name.startswith(_FROM_THE_PROJECT)}

    @property
    def signs(self) -> bool:
        return self._settings.get("commit.gpgsign", "false").lower() not in ("false", "no", "off", "0", "")

    def commit(self, tree: str, message: str, parents: Sequence[str]) -> str:
        """Never signed, so it may be made while the write lock is held."""
        return self._commit_tree([tree, "--no-gpg-sign"], message, parents, self._settings, git.Reach.NOTHING)

    def commit_to_send(self, tree: str, message: str, parents: Sequence[str], reach: git.Reach) -> str:
        """Signed if the person signs. That may wait for a PIN, so the caller must not hold the write lock."""
        if not self.signs:
            return self.commit(tree, message, parents)
        settings = self._settings
        if reach is not git.Reach.NETWORK_AND_PERSON:
            settings = settings | self._gpg_without_dialogs()
        try:
            return self._commit_tree([tree, "-S"], message, parents, settings, reach)
        except git.GitError as error:
            raise NeedsPersonError(
                "Nothing was sent: git is set to sign your commits, and could not. "
                f"Run `recall sync` in a terminal, where it can ask for a PIN. ({quoted(error)})"
            ) from None

    def _commit_tree(
        self, arguments: list[str], message: str, parents: Sequence[str], settings: dict[str, str], reach: git.Reach
    ) -> str:
        identity = {
            "GIT_AUTHOR_NAME": self.name,
            "GIT_COMMITTER_NAME": self.name,
            "EMAIL": os.environ.get("EMAIL", "recall@localhost"),  # git's last resort
        }
        output = self.clone.git_bytes(
            "commit-tree",
            *arguments,
            f"-m{message}",
            *(f"-p{parent}" for parent in parents),
            timeout=SIGNING_SECONDS,
            env=identity,
            settings=[f"{name}={value}" for name, value in settings.items()],
            reach=reach,
        )
        return output.decode().strip()

    def _gpg_without_dialogs(self) -> dict[str, str]:
        """GnuPG's agent opens a window even for a process with no terminal, and git passes it no options."""
        program = self._settings.get("gpg.openpgp.program") or self._settings.get("gpg.program") or "gpg"
        if os.path.basename(program).removesuffix(".exe") not in ("gpg", "gpg2"):
            return {}
        wrapper = os.path.join(self.clone.git_dir, "recall-gpg")
        script = f'#!/bin/sh\nexec {shlex.quote(program)} --pinentry-mode error "$@"\n'
        files.write_bytes(wrapper, script.encode(), durable=False)
        os.chmod(wrapper, 0o755)
        return {"gpg.program": wrapper, "gpg.openpgp.program": wrapper}
