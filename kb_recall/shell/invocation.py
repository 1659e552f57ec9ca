"""Following one command: how it is spelled, what it merely mentions, what it writes and what it runs in turn."""

from __future__ import annotations

import os
from typing import Protocol

from ast_grep_py import SgNode

from kb_recall.shell import editors, listings, mentions, quoting, wrappers
from kb_recall.shell.effects import Command, Mention
from kb_recall.shell.flow import Fate, Flow, output_into
from kb_recall.shell.glance import checkout_root
from kb_recall.shell.options import GIT_VALUED, Arguments, program_name, values_of
from kb_recall.shell.places import Paths
from kb_recall.shell.programs import FOLDER_CHANGERS, FOLDER_OPTIONS
from kb_recall.shell.trace import Trace
from kb_recall.shell.words import LISTED, Scope, Word
from kb_recall.shell.writes import Files


class Follower(Protocol):
    """The walker, to which a command hands back the shell text inside it."""

    trace: Trace

    def read(self, text: str, scope: Scope, output: Fate) -> None: ...

    def substitutions(self, node: SgNode, flow: Flow, output: Fate) -> None: ...

    def take_input(self, flow: Flow, fate: Fate) -> str: ...


class Invocation:
    def __init__(self, walker: Follower, words: list[Word], flow: Flow) -> None:
        self.walker = walker
        self.trace = walker.trace
        self.flow = flow
        self.stages = [words]  # `sudo env rm x`, `env rm x` and `rm x`
        while wrapped := wrappers.wrapped_command(self.stages[-1]):
            self.trace.check_time()
            self.stages.append(wrapped.words)
            self.flow = self.flow.within(wrapped.folder)
        self.words = self.stages[-1]
        self.texts = [word.text for word in self.words]
        self.program = program_name(self.texts[0])
        self.script = wrappers.script_words(self.words)
        self._follow_own_redirections()
        self.reading = mentions.reading(self.texts) if self.flow.output is Fate.SHOWN else None

    def follow(self) -> None:
        command = Command(self.texts, self.flow.scope.cwd, self._input_files(), self.flow.is_captured)
        self.trace.effects.commands.append(command)
        self._follow_words()
        if self.reading:
            self._note_mention(self.reading)
        else:
            self._note_action()
        if self.program not in mentions.READERS and self.program not in FOLDER_CHANGERS:
            self.trace.acting_words += self.texts
        fate = self._fate_of_input()
        self.trace.fate_of_input = max(self.trace.fate_of_input, fate)
        fed = self.walker.take_input(self.flow, fate) or self.trace.piped_text
        self._follow_files(fed)
        self._change_shell()
        if not self.reading:
            self._follow_inner_commands()

    def _input_files(self) -> tuple[str, ...]:
        targets = [each.field("destination") for each in self.flow.redirects if each.text().startswith("<")]
        return tuple(self.flow.scope.value(target) for target in targets if target)

    def _follow_own_redirections(self) -> None:
        """Some programs choose their folder, or where their text goes, by their words."""
        if self.program == "git":
            for folder in Arguments(self.texts[1:], GIT_VALUED, leading=True).values("-C"):
                self.flow = self.flow.within(folder)
        for path in self._files_for_its_text():
            self.flow = self.flow.also_to(self.trace.stored.put_in_file(path))
        if any(text.startswith(">(") for text in self.texts):
            self.flow = self.flow._replace(output=output_into(" ".join(self.texts)))

    def _files_for_its_text(self) -> list[str]:
        if self.program in ("tee", "sed", "gsed"):
            return editors.edited_files(self.program, self.texts[1:]) or []
        if self.program == "cp":
            return self.texts[-1:]
        if self.program == "uniq":
            return Arguments(self.texts[1:], "-f -s -w").operands[1:]
        if self.program == "sort":
            return editors.outputs(self.program, self.texts[1:])
        return []

    def _takes_input_as_words(self) -> bool:
        return any(program_name(stage[0].text) in ("xargs", "parallel") for stage in self.stages)

    def _inert_words(self) -> list[Word]:
        """Those that a guard is not to find in this command: mere text, or a script that is read by itself."""
        if self.reading:
            return [self.words[position] for position in self.reading.text_positions]
        if self.program == "find" and self.flow.output is Fate.SHOWN:
            return _mentioned_to_find(self.words)
        is_known = not any(LISTED in word.text for word in self.script)
        if is_known and self.program != "ssh":  # what another machine makes of text is not known
            return self.script
        return []

    def _follow_words(self) -> None:
        inert = set(map(id, self._inert_words()))
        for stage in self.stages:
            self.trace.spell_words(wrappers.spellings([word.text for word in stage if id(word) not in inert]))
        listed = self.trace.listed
        substituted = []
        for word in self.stages[0]:
            if word.node:
                self.trace.listed = []
                self._follow_word(word, word.node, is_inert=id(word) in inert)
                substituted += self.trace.listed
        self.trace.listed = substituted or listed

    def _follow_word(self, word: Word, node: SgNode, *, is_inert: bool) -> None:
        if is_inert:
            self.flow.script.mark_as_mention(node)
        if word is self.words[0]:
            self.walker.substitutions(node, self.flow, Fate.RUN)
        elif self.reading and is_inert:
            self.walker.substitutions(node, self.flow, Fate.SHOWN)
        else:
            self.walker.substitutions(node, self.flow, output_into(self.program))

    def _note_action(self) -> None:
        scope = self.flow.scope
        self.trace.stored.note_command(self.texts)
        if not scope.is_remote:
            self.trace.effects.entered += [scope.absolute(folder) for folder in values_of(FOLDER_OPTIONS, self.texts)]
            self._note_script_file()

    def _note_script_file(self) -> None:
        """After `cd bin`, `./setup.sh` is `bin/setup.sh`. So is `shop/bin/setup.sh` from outside the checkout."""
        script, *rest = wrappers.script_file(self.texts) or self.texts
        if "." not in script and "/" not in script:
            return
        path = self.flow.scope.absolute(script)
        folder = os.path.dirname(path)
        self.trace.effects.entered.append(folder)
        for root in {self.trace.start, checkout_root(folder)}:
            from_root = path.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
            self.trace.spell([" ".join([from_root, *rest])])

    def _note_mention(self, reading: mentions.Reading) -> None:
        """For the patterns that are about the reading program itself, such as `cat .*\\.env`."""
        head = self.program
        if reading.head_words > 1:
            head += f" {self.texts[reading.head_words - 1]}"
        rest = [_without_dashes_in_prose(text) for text in self.texts[reading.head_words :]]
        redirects = []
        for redirect in self.flow.redirects:
            if redirect.kind() == "file_redirect":
                redirects.append(redirect.text())
                if redirect.text().startswith("<"):
                    self.flow.script.mark_as_mention(redirect)
        wrapping = [word.text for word in self.stages[0][: -len(self.words)]]
        for each in dict.fromkeys([head, " ".join([*wrapping, head])]):
            spaced = " ".join([each, *rest, *redirects])
            plain = quoting.of_words([*each.split(" "), *rest, *quoting.words_of(" ".join(redirects))])
            self.trace.effects.mentions += [Mention(each, spaced), Mention(each, plain)]

    def _fate_of_input(self) -> Fate:
        if self.reading and self.reading.reads_input_as_text and not self._takes_input_as_words():
            return Fate.SHOWN
        if self.flow.output is Fate.RUN or self.program in (*wrappers.SHELLS, "ssh", "su", "sudo"):
            return Fate.RUN
        return Fate.PASSED_ON

    def _follow_files(self, fed: str) -> None:
        """What it writes, and what it leaves for the command after it."""
        scope = self.flow.scope
        if not self.trace.listed and self._takes_input_as_words():
            self.trace.listed = Paths(scope, []).of(fed.split())
        paths = Paths(scope, self.trace.listed)
        first_file = self.texts[1] if self.texts[1:] else ""  # as in `cat > fix.py <<EOF ...; python fix.py`
        self.trace.write(Files(self.texts, paths, fed or self.trace.stored.text_of(first_file)).written(), scope)
        if self.flow.is_captured or self.program == "find":
            self.trace.listed = listings.printed_by(self.texts, paths)
        printed = " ".join(self.texts[1:]) if self.program in mentions.PRINTERS else fed
        if self.flow.is_captured:
            self.trace.piped_text = printed
        if self.flow.output_file:
            self.trace.stored.keep(self.flow.output_file, printed)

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
            if folder == "-":
                folder = scope.variables.get("OLDPWD", ".")
            scope.enter(folder)
            self.trace.effects.entered.append(scope.cwd)

    def _follow_inner_commands(self) -> None:
        if self.script:
            self._read_script()
        elif script_file := wrappers.script_file(self.texts):
            self.trace.spell_words(wrappers.spellings(script_file))
        elif self.program == "find":
            for command in wrappers.commands_of_find(self.words):
                Invocation(self.walker, command, self.flow._replace(redirects=())).follow()
        elif self.program in mentions.PRINTERS and self.flow.output is Fate.RUN:
            separator = "\n" if self.program == "printf" else " "
            printed = separator.join(Arguments(self.texts[1:], leading=True).operands)
            self.walker.read(printed.replace("\\n", "\n"), self.flow.scope.copy(), Fate.PASSED_ON)

    def _read_script(self) -> None:
        scope = self.flow.scope
        if self.program != "eval":
            scope = scope.copy()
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
    """`--no-verify` inside a commit's message is no option, while `--author=Ana B` is one."""
    if " " not in word:
        return word
    without_inner_dashes = word.replace(" -", " ")
    is_option_with_value = word.startswith("--") and "=" in word.partition(" ")[0]
    return without_inner_dashes if is_option_with_value else without_inner_dashes.lstrip("-")
