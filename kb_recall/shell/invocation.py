"""Following one command: how it is spelled, what it merely mentions, what it writes and what it runs in turn."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kb_recall.shell import mentions, wrappers
from kb_recall.shell.effects import Command, Mention, Place
from kb_recall.shell.flow import PASSED_ON, RUN, SHOWN, Flow, output_into
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.shell.programs import FOLDER_CHANGERS
from kb_recall.shell.words import LISTED, Word
from kb_recall.shell.writes import Files

if TYPE_CHECKING:
    from kb_recall.shell.walker import Walker


class Invocation:
    def __init__(self, walker: Walker, words: list[Word], flow: Flow) -> None:
        self.walker = walker
        self.flow = flow
        self.stages = [words]  # `sudo env rm x`, `env rm x` and `rm x`
        while wrapped := wrappers.wrapped_command(self.stages[-1]):
            walker.check_time()
            self.stages.append(wrapped.words)
            self.flow = self.flow.within(wrapped.folder)
        self.words = self.stages[-1]
        self.texts = [word.text for word in self.words]
        self.program = program_name(self.texts[0])
        self.script = wrappers.script_words(self.words)
        self._follow_own_redirections()
        self.reading = mentions.reading(self.texts) if self.flow.output == SHOWN else None

    def follow(self) -> None:
        self.walker.effects.commands.append(Command(self.texts, self.flow.scope.cwd))
        self._follow_words()
        if self.reading:
            self._note_mention(self.reading)
        else:
            self.walker.note_use(self.texts)
            self._spell_from_start()
        fed = self.walker.take_input(self.flow, self._fate_of_input()) or self.walker.piped_text
        self._follow_files(fed)
        self._change_shell()
        self._follow_inner_commands()

    def _follow_own_redirections(self) -> None:
        """Some programs choose their folder, or where their text goes, by their words."""
        if self.program == "git":
            for folder in Arguments(self.texts[1:], GIT_VALUED, leading=True).values("-C"):
                self.flow = self.flow.within(folder)
        if self.program in ("tee", "sed", "gsed"):
            files = Files(self.texts, self.flow.scope, "", self.walker.listed)
            self.flow = self.walker.write(files.written(), self.flow)
        if any(text.startswith(">(") for text in self.texts):
            self.flow = self.flow._replace(output=output_into(" ".join(self.texts)))

    def _inert_words(self) -> list[Word]:
        """Those that a guard is not to find in this command: mere text, or a script that is read by itself."""
        if self.reading:
            return [self.words[position] for position in self.reading.text_positions]
        if self.program == "find" and self.flow.output == SHOWN:
            return _mentioned_to_find(self.words)
        is_known = not any(LISTED in word.text for word in self.script)
        if is_known and self.program != "ssh":  # what another machine makes of text is not known
            return self.script
        return []

    def _follow_words(self) -> None:
        inert = set(map(id, self._inert_words()))
        for stage in self.stages:
            self.walker.spell(wrappers.spellings([word.text for word in stage if id(word) not in inert]))
        for word in self.stages[0]:
            if not word.node:
                continue
            if id(word) in inert:
                self.flow.script.mark_as_mention(word.node)
            if word is self.words[0]:
                self.walker.substitutions(word.node, self.flow, RUN)
            elif self.reading and id(word) in inert:
                self.walker.substitutions(word.node, self.flow, SHOWN)
            else:
                self.walker.substitutions(word.node, self.flow, output_into(self.program))

    def _spell_from_start(self) -> None:
        """After `cd bin`, `./setup.sh` is `bin/setup.sh`."""
        program, *rest = wrappers.script_file(self.texts) or self.texts
        scope, start = self.flow.scope, self.walker.start
        if scope.cwd != start and "." in program:
            path = scope.absolute(program).removeprefix(os.path.join(start, ""))
            self.walker.spell([" ".join([path, *rest])])

    def _note_mention(self, reading: mentions.Reading) -> None:
        """For the patterns that are about the reading program itself, such as `cat .*\\.env`."""
        head = self.program
        if reading.head_words > 1:
            head += f" {self.texts[reading.head_words - 1]}"
        rest = [_without_dashes_in_prose(text) for text in self.texts[reading.head_words :]]
        for redirect in self.flow.redirects:
            if redirect.kind() == "file_redirect":
                rest.append(redirect.text())
                if redirect.text().startswith("<"):
                    self.flow.script.mark_as_mention(redirect)
        wrapping = [word.text for word in self.stages[0][: -len(self.words)]]
        for each in dict.fromkeys([head, " ".join([*wrapping, head])]):
            self.walker.effects.mentions.append(Mention(each, " ".join([each, *rest])))

    def _fate_of_input(self) -> str:
        if self.reading and self.reading.reads_input_as_text:
            return SHOWN
        if self.flow.output == RUN or self.program in (*wrappers.SHELLS, "ssh", "su", "sudo"):
            return RUN
        return PASSED_ON

    def _follow_files(self, fed: str) -> None:
        """What it writes, and what it leaves for the command after it."""
        walker, scope = self.walker, self.flow.scope
        if not walker.listed and any(program_name(stage[0].text) == "xargs" for stage in self.stages):
            walker.listed = [Place(scope.absolute(word)) for word in fed.split()]
        files = Files(self.texts, scope, fed, walker.listed)
        walker.write(files.written(), self.flow)
        is_passed_on = self.flow.output != SHOWN
        if is_passed_on or self.program == "find":
            printed = files.printed()
            if printed is not None:
                walker.listed = printed
        if is_passed_on:
            walker.piped_text = " ".join(self.texts[1:]) if self.program in mentions.PRINTERS else fed

    def _change_shell(self) -> None:
        scope = self.flow.scope
        if self.program == "read":
            scope.variables.update(dict.fromkeys(self.texts[1:], LISTED))
        elif self.program in ("popd", "pop-location") and scope.pushed:
            scope.enter(scope.pushed.pop())
        elif self.program in FOLDER_CHANGERS:
            if self.program.startswith("push"):
                scope.pushed.append(scope.cwd)
            folder, *_ = Arguments(self.texts[1:]).operands or ["~"]
            scope.enter(scope.variables.get("OLDPWD", ".") if folder == "-" else folder)
            self.walker.effects.entered.append(scope.cwd)

    def _follow_inner_commands(self) -> None:
        if self.script:
            self._read_script()
        elif script_file := wrappers.script_file(self.texts):
            self.walker.spell(wrappers.spellings(script_file))
        elif self.program == "find":
            for command in wrappers.commands_of_find(self.words):
                Invocation(self.walker, command, self.flow._replace(redirects=())).follow()
        elif self.program in mentions.PRINTERS and self.flow.output == RUN:
            separator = "\n" if self.program == "printf" else " "
            printed = separator.join(Arguments(self.texts[1:], leading=True).operands)
            self.walker.read(printed.replace("\\n", "\n"), self.flow.scope.copy(), PASSED_ON)

    def _read_script(self) -> None:
        scope = self.flow.scope if self.program == "eval" else self.flow.scope.copy()
        if self.program == "ssh":
            scope.is_remote = True
        elif self.program in wrappers.SHELLS:  # the `$0` and `$1` of `sh -c SCRIPT a b`
            after_script = Arguments(self.texts[1:], wrappers.SHELL_VALUED, leading=True).operands[1:]
            scope.variables.update({str(number): text for number, text in enumerate(after_script)})
        self.walker.read(" ".join(word.text for word in self.script), scope, self.flow.output)


def _mentioned_to_find(words: list[Word]) -> list[Word]:
    """Such as the pattern in `find . -exec grep PATTERN {} +`."""
    mentioned = []
    for command in wrappers.commands_of_find(words):
        if reading := mentions.reading([word.text for word in command]):
            mentioned += [command[position] for position in reading.text_positions]
    return mentioned


def _without_dashes_in_prose(word: str) -> str:
    """`--no-verify` inside a commit's message is no option."""
    if " " not in word:
        return word
    return word.replace(" -", " ").lstrip("-")
