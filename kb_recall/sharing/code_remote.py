"""Reaching the code's remote as the checkout does. Its logins are borrowed for each call, and never stored."""

from __future__ import annotations

import os
import re
import shlex
from functools import cached_property

from kb_recall import git
from kb_recall.sharing.clone import Clone, GitSetting, read_settings
from kb_recall.store.code_repository import CodeRepository, address_of, without_login
from kb_recall.store.route import Route

_POINTER = "recall_as_in_checkout"  # a shell function, whose name tells our settings from the person's own
_OF_A_CONNECTION = re.compile(r"(http|credential|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$")


class CodeRemote:
    """One of a checkout's remotes."""

    def __init__(self, code: CodeRepository, name: str) -> None:
        self.code = code
        self.name = name

    @classmethod
    def on(cls, route: Route, folder: str) -> CodeRemote | None:
        """The checkout's remote at the route's address, whatever it is called today."""
        code = CodeRepository(folder)
        names = sorted(code.urls, key=lambda name: name != route.code_remote)
        remotes = (cls(code, name) for name in names)
        return next((remote for remote in remotes if remote.is_at(route.url)), None)

    def is_at(self, url: str) -> bool:
        address = address_of(url)
        return address == address_of(self.code.urls[self.name]) or address == address_of(self.fetch_url)

    def route(self, branch: str) -> Route:
        """Its URL is one that means the same outside the checkout."""
        url = self.code.urls[self.name]
        if _expanded_outside_any_checkout(url) != self.fetch_url:
            url = self.fetch_url
        return Route(without_login(url), branch, self.name, self.code.folder)

    @cached_property
    def fetch_url(self) -> str:
        """After `insteadOf`. It may hold a login."""
        return self.code.expanded_urls(self.name)[0]

    @cached_property
    def push_url(self) -> str:
        """Another way to the repository that is fetched from, as ssh is beside https, or else the fetch URL itself."""
        return next((url for url in self._push_urls if address_of(url) == address_of(self.fetch_url)), self.fetch_url)

    @property
    def unused_push_url(self) -> str:
        """Where the code is pushed, if that is elsewhere, as a fork is. It may have other readers, so no note goes."""
        if self.push_url in self._push_urls:
            return ""
        return without_login(self._push_urls[0])

    @cached_property
    def _push_urls(self) -> list[str]:
        """After `pushurl` and `pushInsteadOf`."""
        return self.code.expanded_urls(self.name, "--push")

    @property
    def separate_push_url(self) -> str:
        """Without its login. Empty if pushes go where fetches do."""
        push_url = without_login(self.push_url)
        if push_url == without_login(self.fetch_url):
            return ""
        return push_url

    def environment(self, clone: Clone, url: str, *, for_push: bool) -> dict[str, str]:
        """Has git, in the KB's clone, connect to `url` as the checkout would. Arguments would show in `ps`."""
        settings = [(each.name, each.value) for each in self._settings_that_it_lacks(clone)]
        if for_push and self.separate_push_url:
            settings.append((f"url.{self.push_url}.insteadOf", self.separate_push_url))
        elif for_push:
            settings.append((f"url.{self.push_url}.pushInsteadOf", url))
        if self.fetch_url != url and not (for_push and self.separate_push_url):
            settings.append((f"url.{self.fetch_url}.insteadOf", url))
        inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        environment = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
        for number, (name, value) in enumerate(settings, inherited):
            environment[f"GIT_CONFIG_KEY_{number}"] = name
            environment[f"GIT_CONFIG_VALUE_{number}"] = value
        return environment

    def pointers(self, clone: Clone) -> dict[str, list[str]]:
        """Settings by which plain git, in the KB's clone, asks the checkout for its ssh command and its logins."""
        lacking = {each.name for each in self._settings_that_it_lacks(clone)}
        in_checkout = f"git --git-dir={shlex.quote(self.code.environment['GIT_DIR'].replace(os.sep, '/'))}"
        pointers: dict[str, list[str]] = {"core.sshcommand": [], "credential.helper": []}
        if "core.sshcommand" in lacking:
            script = f"""eval "$({in_checkout} config core.sshCommand || echo ssh)" '"$@"'"""
            pointers["core.sshcommand"].append(f"{_POINTER}() {{ {script}; }}; {_POINTER}")
        if any(name.startswith("credential.") for name in lacking):
            script = f'[ "$1" != get ] || {in_checkout} credential fill'
            pointers["credential.helper"].append(f"!{_POINTER}() {{ {script}; }}; {_POINTER}")
        return {name: values for name, values in pointers.items() if not _has_own_choice(clone, name)}

    def _settings_that_it_lacks(self, clone: Clone) -> list[GitSetting]:
        """The checkout's local ones, and those that an `includeIf` gives to its folder alone."""
        lacking = []
        for setting in self._settings:
            if setting.name == f"remote.{self.name}.proxy":
                lacking.append(setting._replace(name="http.proxy"))
            elif _OF_A_CONNECTION.match(setting.name):
                is_settled = setting in clone.settings or _has_own_choice(clone, setting.name)
                if not is_settled:
                    lacking.append(setting)
        return lacking

    @cached_property
    def _settings(self) -> list[GitSetting]:
        return read_settings(self.code.folder, self.code.environment)


def is_pointer(value: str) -> bool:
    return _POINTER in value


def _has_own_choice(clone: Clone, name: str) -> bool:
    return any(each.scope == "local" and each.name == name and not is_pointer(each.value) for each in clone.settings)


def _expanded_outside_any_checkout(url: str) -> str:
    return git.run(os.curdir, "ls-remote", "--get-url", "--", url, env={"GIT_DIR": os.devnull})
