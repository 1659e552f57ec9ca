"""The files in `commands/`, in each host's form. None is listed to the model until the person calls it."""

from __future__ import annotations

from typing import NamedTuple

import tomlkit

from kb_recall import bundled
from kb_recall.store import files, front_matter

ARGUMENTS = "$ARGUMENTS"


class SlashCommand(NamedTuple):
    name: str
    source: str

    def as_markdown(self) -> str:
        return front_matter.with_lines(self.source, "disable-model-invocation", ["disable-model-invocation: true"])

    def as_skill(self, *, substitutes: bool) -> str:
        """Without `allowed-tools`: its rules are Claude Code's, and another host might read them as allowing more."""
        skill = front_matter.without_field(self.as_markdown(), "allowed-tools")
        skill = front_matter.with_field(skill, "name", f"recall-{self.name}")
        return skill if substitutes else skill.replace(ARGUMENTS, "(whatever the user wrote after this skill's name)")

    def as_toml(self) -> str:
        prompt = self.source.split("---\n", 2)[2].replace(ARGUMENTS, "{{args}}")
        description = front_matter.parse(self.source).text("description")
        return tomlkit.dumps({"description": description, "prompt": tomlkit.string(prompt, multiline=True)})


def shipped() -> list[SlashCommand]:
    paths = sorted(bundled.folder("commands").glob("*.md"))
    return [SlashCommand(path.stem, files.read(str(path)).text) for path in paths]
