"""Following a parsed line: which commands run, where, and what becomes of the text that each is given."""

from __future__ import annotations

import os
import re
import time
from typing import NamedTuple

from ast_grep_py import SgNode

from kb_recall.index.shell import mentions, wrappers
from kb_recall.index.shell.effects import Command, Effects, Mention, Place, TooLongError, TooLongToParseError
from kb_recall.index.shell.options import GIT_VALUED, Arguments, program_name
from kb_recall.index.shell.places import places
from kb_recall.index.shell.programs import FOLDER_CHANGERS
from kb_recall.index.shell.syntax import Script
from kb_recall.index.shell.words import LISTED, SUBSTITUTIONS, Scope, Word
from kb_recall.index.shell.writes import Files

MOST_SECONDS = 0.25
MAX_SPELLED_CHARS = 1_000_000
# Where a command's output goes: to the agent or a file, to a program that may act on it, or to a shell.
SHOWN, PASSED_ON, RUN = "shown", "passed on", "run"
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_STATEMENTS = ("command", "list", "pipeline", "redirected_statement", "subshell", "compound_statement")
_NAMES_A_SHELL = re.compile(r"(?<![\w.-])(?:(?:ba|z|da|k|s)?sh|eval|source|iex|xargs)(?![\w.-])|^\. ")
_RUN_UNNAMED = ("makefile", "justfile", "package.json", "dockerfile", "conftest.py")
_NEVER_RUN_FILES = ("chmod", "chown", "rm", "mkdir", "touch", "cd")
_KNOWN_VARIABLES = ("HOME", "CLAUDE_PROJECT_DIR")


def effects_of(line: str, cwd: str, max_parsed_chars: int) -> Effects:
    deadline = time.monotonic() + MOST_SECONDS
    scripts: set[str] = set()
    while True:  # text that went into a file may later turn out to be a script
        walker = Walker(deadline, max_parsed_chars, scripts)
        walker.read_line(line, cwd)
        if walker.written_then_used <= scripts or not walker.effects.is_complete:
            return walker.effects
        scripts = scripts | walker.written_then_used


class Flow(NamedTuple):
    """What surrounds a command."""

    script: Script
    scope: Scope
    output: str = SHOWN
    redirects: tuple[SgNode, ...] = ()  # which the grammar has put on a statement around it

    def in_subshell(self) -> Flow:
        return self._replace(scope=self.scope.copy())


class Walker:
    """`scripts` names the files that the line writes and then runs."""

    def __init__(self, deadline: float, max_parsed_chars: int, scripts: set[str]) -> None:
        self.effects = Effects()
        self.written_then_used: set[str] = set()
        self._deadline = deadline
        self._max_parsed_chars = max_parsed_chars
        self._scripts = scripts
        self._written_names: set[str] = set()
        self._listed: list[Place] = []
        self._piped_text = ""
        self._start = ""
        self._spelled_chars = 0

    def read_line(self, line: str, cwd: str) -> None:
        self._start = cwd
        variables = {name: os.environ[name] for name in _KNOWN_VARIABLES if name in os.environ}
        try:
            self._read(line, Scope(cwd, variables), SHOWN)
        except (TooLongError, RecursionError) as error:
            self.effects.was_too_long_to_parse = isinstance(error, TooLongToParseError)
            self.effects.is_complete = False

    def _read(self, text: str, scope: Scope, output: str) -> None:
        script = Script(text, self._max_parsed_chars)
        scope_at_start = scope.copy()
        self._walk(script.root, Flow(script, scope, output))
        self._spell([script.without_mentions()])
        for piece in script.pieces() if script.is_doubtful else []:
            self._spell([piece])
            part = Script(piece, self._max_parsed_chars)
            self._walk(part.root, Flow(part, scope_at_start, PASSED_ON))

    def _spell(self, spellings: list[str]) -> None:
        self._spelled_chars += sum(map(len, spellings))
        if self._spelled_chars > MAX_SPELLED_CHARS:
            raise TooLongError
        self.effects.spellings += spellings

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooLongError

    # Statements

    def _walk(self, node: SgNode, flow: Flow) -> None:
        self._check_time()
        kind = node.kind()
        if kind == "comment":
            flow.script.mark_as_mention(node)
        elif kind == "command":
            self._command(node, flow)
        elif kind == "redirected_statement":
            self._redirected(node, flow)
        elif kind == "pipeline":
            self._pipeline(node, flow)
        elif kind in ("list", "negated_command"):
            self._list(node, flow)
        elif kind == "variable_assignment":
            self._assign(node, flow)
        elif kind in _REDIRECTS:
            self._redirect(flow._replace(redirects=(node,)))
        elif kind == "test_command":
            self._substitutions(node, flow, PASSED_ON)
            flow.script.mark_as_mention(node)
            self._redirect(flow)
        elif kind in SUBSTITUTIONS:
            self._substitutions(node, flow, PASSED_ON)
        else:
            self._compound(node, self._redirect(flow)._replace(redirects=()))
            self._take_input(flow, PASSED_ON)

    def _compound(self, node: SgNode, flow: Flow) -> None:
        if node.kind() == "for_statement":
            self._loop(node, flow)
            return
        if node.kind() == "subshell":
            flow = flow.in_subshell()
        elif node.kind() == "function_definition":  # where its output will go is not known
            flow = flow.in_subshell()._replace(output=PASSED_ON)
        for child in node.named_children():
            self._walk(child, flow)

    def _list(self, node: SgNode, flow: Flow) -> None:
        """The grammar nests `a && b && c` to the left, as deep as it is long."""
        statements = []
        while True:
            node, *later = node.named_children()
            statements += later[::-1]
            if node.kind() != "list":
                break
        last, *earlier = [*statements, node]
        for statement in earlier[::-1]:
            self._walk(statement, flow._replace(redirects=()))
        self._walk(last, flow)

    def _pipeline(self, node: SgNode, flow: Flow) -> None:
        *earlier, last = node.named_children()
        if earlier:  # otherwise it continues the line of a here-document
            self._listed = []
        output = _output_into(node.text().partition("|")[2])
        for stage in earlier:
            self._walk(stage, flow.in_subshell()._replace(output=output, redirects=()))
        self._walk(last, flow.in_subshell())
        self._piped_text = ""

    def _redirected(self, node: SgNode, flow: Flow) -> None:
        """The grammar puts the rest of a here-document's first line inside its redirection."""
        redirects, bodies, followers = list(flow.redirects), [], []
        for child in node.named_children():
            if child.kind() not in _REDIRECTS:
                bodies.append(child)
                continue
            redirects.append(child)
            if child.kind() == "heredoc_redirect":
                redirects += [inner for inner in child.children() if inner.kind() in _REDIRECTS]
                followers += [inner for inner in child.children() if inner.kind() in _STATEMENTS]
        inner_flow = flow._replace(redirects=tuple(redirects))
        if followers and followers[0].text().startswith("|"):
            inner_flow = inner_flow._replace(output=_output_into(followers[0].text()))
        if not bodies:
            self._redirect(inner_flow)
        for body in bodies:
            self._walk(body, inner_flow)
        for follower in followers:
            self._walk(follower, flow._replace(redirects=()))

    def _loop(self, node: SgNode, flow: Flow) -> None:
        variable, body = node.field("variable"), node.field("body")
        values = []
        for value in node.field_children("value"):
            values += [word.text for word in flow.scope.words(value)]
            self._substitutions(value, flow, PASSED_ON)
        if variable and body:
            for text in values or [LISTED]:
                flow.scope.variables[variable.text()] = text
                self._walk(body, flow)

    def _assign(self, node: SgNode, flow: Flow) -> None:
        name, value = node.field("name"), node.field("value")
        if name and value:
            flow.scope.variables[name.text()] = flow.scope.value(value)
            self._substitutions(value, flow, PASSED_ON)

    def _substitutions(self, node: SgNode, flow: Flow, output: str) -> None:
        """Follow each `$(...)` in a word."""
        if node.kind() not in SUBSTITUTIONS:
            for child in node.named_children():
                self._substitutions(child, flow, output)
            return
        self._listed = []
        inside = Flow(flow.script, flow.scope.copy(), output)
        for statement in node.named_children():
            self._walk(statement, inside)
        self._spell([flow.script.without_mentions(node)])

    # Redirections

    def _redirect(self, flow: Flow) -> Flow:
        """Note the files that are redirected to and from. Returns the flow with where the output now goes."""
        for redirect in flow.redirects:
            target = redirect.field("destination")
            if redirect.kind() != "file_redirect" or not target:
                continue
            self._substitutions(target, flow, _output_into(_line_of(redirect)))
            path = flow.scope.value(target)
            operator = "".join(
                child.text() for child in redirect.children() if not child.is_named() or child.kind() == "ERROR"
            )
            if ">" not in operator:
                self._listed = places(path, flow.scope, self._listed)
                self._note_use(["<", path])
            elif target.kind() == "process_substitution":
                flow = flow._replace(output=_output_into(target.text()))
            elif not (operator.endswith("&") and path.isdigit()):
                flow = self._write(places(path, flow.scope, self._listed), flow)
        return flow

    def _write(self, written: list[Place], flow: Flow) -> Flow:
        if not flow.scope.is_remote:
            self.effects.written += written
        names = {os.path.basename(place.path) for place in written if not place.path.startswith("/dev/")}
        self._written_names |= names
        for name in names & self._scripts:
            is_for_shell = os.path.splitext(name)[1] in ("", ".sh", ".bash", ".zsh", ".ps1")
            flow = flow._replace(output=RUN if is_for_shell else PASSED_ON)
        return flow

    def _note_use(self, words: list[str]) -> None:
        """A command that may run a file has these words."""
        if not self._written_names or program_name(words[0]) in _NEVER_RUN_FILES:
            return
        text = " ".join(words)
        named = set(re.split(r"[\s/\\=@;'\"]", text))
        for name in self._written_names:
            if name in named or (" " in name and name in text) or "*" in text or name.lower() in _RUN_UNNAMED:
                self.written_then_used.add(name)

    def _take_input(self, flow: Flow, fate: str) -> str:
        """Follow a command's here-documents and here-strings to their `fate`, and return their text."""
        texts = []
        for redirect in flow.redirects:
            parts = {child.kind(): child for child in redirect.named_children()}
            if redirect.kind() == "herestring_redirect":
                node = redirect.named_children()[-1]
                texts.append(flow.scope.value(node))
            elif "heredoc_body" in parts:
                node = parts["heredoc_body"]
                texts.append(flow.script.document(node))
                if not re.search(r"""['"\\]""", parts["heredoc_start"].text()):
                    self._backticks(texts[-1], flow)
            else:
                continue
            self._substitutions(node, flow, fate)
            if fate == SHOWN:
                flow.script.mark_as_mention(node)
            elif fate == RUN:
                self._read(texts[-1], flow.scope.copy(), PASSED_ON)
        return "\n".join(texts)

    def _backticks(self, document: str, flow: Flow) -> None:
        """The shell runs those of an unquoted here-document, which the grammar overlooks."""
        if "`" in document:
            for command in dict.fromkeys(document.replace("\\`", "").split("`")[1::2]):
                self._read(command, flow.scope.copy(), PASSED_ON)

    # Commands

    def _command(self, node: SgNode, flow: Flow) -> None:
        typed, redirects = [], list(flow.redirects)
        for child in node.children():
            if child.kind() == "variable_assignment":
                self._assign(child, flow)
            elif child.kind() in _REDIRECTS:
                redirects.append(child)
            elif child.kind() == "subshell":  # as in `time (make)`
                self._walk(child, flow._replace(redirects=()))
            elif child.kind() == "command_name":
                typed += child.children()
            else:
                typed.append(child)
        for redirect in redirects:  # the grammar takes the words after a redirection for part of it
            typed += redirect.field_children("destination")[1:] + redirect.field_children("argument")
        words = []
        for each in typed:
            self._check_time()
            words += flow.scope.words(each)
        flow = self._redirect(flow._replace(redirects=tuple(redirects)))
        if words:
            self._run(words, flow)

    def _run(self, words: list[Word], flow: Flow) -> None:
        stages = [words]  # `sudo env rm x`, `env rm x` and `rm x`
        while wrapped := wrappers.wrapped_command(stages[-1]):
            self._check_time()
            stages.append(wrapped.words)
            flow = _within(wrapped.folder, flow)
        texts = [word.text for word in stages[-1]]
        program = program_name(texts[0])
        if program == "git":
            for folder in Arguments(texts[1:], GIT_VALUED, leading=True).values("-C"):
                flow = _within(folder, flow)
        if program in ("tee", "sed", "gsed"):  # their text goes into a file, which may then be run
            flow = self._write(Files(texts, flow.scope, "", self._listed).written(), flow)

        if any(text.startswith(">(") for text in texts):
            flow = flow._replace(output=_output_into(" ".join(texts)))

        reading = mentions.reading(texts) if flow.output == SHOWN else None
        script_words = wrappers.script_words(stages[-1])
        if reading:
            inert = [stages[-1][position] for position in reading.text_positions]
            self._note_mention(stages, reading, flow)
        elif program == "find" and flow.output == SHOWN:
            inert = _mentioned_to_find(stages[-1])
        else:
            inert = [] if program == "ssh" else script_words  # a script is spelled when it is read
            self._note_use(texts)
        self._follow_words(stages, inert, bool(reading), flow)
        fed = self._take_input(flow, _fate_of_input(texts, reading, flow)) or self._piped_text
        if not self._listed and any(program_name(stage[0].text) == "xargs" for stage in stages):
            self._listed = [Place(flow.scope.absolute(word)) for word in fed.split()]
        self._act(texts, fed, flow)
        if not reading:
            self._spell_from_start(wrappers.script_file(texts) or texts, flow.scope)
        self._run_inner(stages[-1], script_words, flow)

    def _follow_words(self, stages: list[list[Word]], inert: list[Word], are_mentions: bool, flow: Flow) -> None:
        """Spell the command without its `inert` words, and follow what is substituted into any word."""
        inert_ids = set(map(id, inert))
        for stage in stages:
            self._spell(wrappers.spellings([word.text for word in stage if id(word) not in inert_ids]))
        program = stages[-1][0]
        for word in stages[0]:
            if not word.node:
                continue
            is_inert = id(word) in inert_ids
            is_substituted = any(sign in word.node.text() for sign in "(`")
            if is_inert and (are_mentions or not is_substituted or LISTED not in word.text):
                flow.script.mark_as_mention(word.node)
            if not is_substituted:
                continue
            if is_inert and are_mentions:
                self._substitutions(word.node, flow, SHOWN)
            else:
                self._substitutions(word.node, flow, RUN if word is program else _output_into(f"{program.text} "))

    def _spell_from_start(self, texts: list[str], scope: Scope) -> None:
        """After `cd bin`, `./setup.sh` is `bin/setup.sh`."""
        if scope.cwd != self._start and "." in texts[0]:
            path = scope.absolute(texts[0]).removeprefix(os.path.join(self._start, ""))
            self._spell([" ".join([path, *texts[1:]])])

    def _note_mention(self, stages: list[list[Word]], reading: mentions.Reading, flow: Flow) -> None:
        """For the patterns that are about the reading program itself, such as `cat .*\\.env`."""
        texts = [word.text for word in stages[-1]]
        head = " ".join([program_name(texts[0]), *texts[1 : reading.head_words][-1:]])
        # A dash inside a sentence starts no option.
        rest = [text.replace(" -", " ").lstrip("-") if " " in text else text for text in texts[reading.head_words :]]
        for redirect in flow.redirects:
            if redirect.kind() == "file_redirect":
                rest.append(redirect.text())
                if redirect.text().startswith("<"):
                    flow.script.mark_as_mention(redirect)
        wrapping = [word.text for word in stages[0][: len(stages[0]) - len(texts)]]
        for each in dict.fromkeys([head, " ".join([*wrapping, head])]):
            self.effects.mentions.append(Mention(each, " ".join([each, *rest])))

    def _act(self, texts: list[str], fed: str, flow: Flow) -> None:
        """What a command does to files, to the shell and to the command after it."""
        program, scope = program_name(texts[0]), flow.scope
        files = Files(texts, scope, fed, self._listed)
        self._write(files.written(), flow)
        if flow.output != SHOWN or program == "find":
            printed = files.printed()
            if printed is not None:
                self._listed = printed
        if flow.output != SHOWN:
            self._piped_text = " ".join(texts[1:]) if program in mentions.PRINTERS else fed
        if program == "read":
            scope.variables.update(dict.fromkeys(texts[1:], LISTED))
        _change_folder(program, texts[1:], scope)
        self.effects.commands.append(Command(texts, scope.cwd))

    def _run_inner(self, words: list[Word], script_words: list[Word], flow: Flow) -> None:
        """The commands that a command is given to run."""
        texts = [word.text for word in words]
        program = program_name(texts[0])
        if script_words:
            scope = flow.scope if program == "eval" else flow.scope.copy()
            scope.is_remote = scope.is_remote or program == "ssh"
            if program in wrappers.SHELLS:
                scope.variables.update(_positional(words, script_words[0]))
            self._read(" ".join(word.text for word in script_words), scope, flow.output)
        elif script_file := wrappers.script_file(texts):
            self._spell(wrappers.spellings(script_file))
        elif program == "find":
            for command in wrappers.commands_of_find(words):
                self._run(command, flow._replace(redirects=()))
        elif program in mentions.PRINTERS and flow.output == RUN:
            printed = Arguments(texts[1:], leading=True).operands
            separator = "\n" if program == "printf" else " "
            self._read(separator.join(printed).replace("\\n", "\n"), flow.scope.copy(), PASSED_ON)


def _mentioned_to_find(words: list[Word]) -> list[Word]:
    """Such as the pattern in `find . -exec grep PATTERN {} +`."""
    mentioned = []
    for command in wrappers.commands_of_find(words):
        if reading := mentions.reading([word.text for word in command]):
            mentioned += [command[position] for position in reading.text_positions]
    return mentioned


def _output_into(receivers: str) -> str:
    return RUN if _NAMES_A_SHELL.search(receivers) else PASSED_ON


def _line_of(redirect: SgNode) -> str:
    statement = redirect.parent() or redirect
    return statement.text()


def _fate_of_input(texts: list[str], reading: mentions.Reading | None, flow: Flow) -> str:
    if reading and reading.reads_input_as_text:
        return SHOWN
    if flow.output == RUN or program_name(texts[0]) in (*wrappers.SHELLS, "ssh", "su", "sudo"):
        return RUN
    return PASSED_ON


def _positional(words: list[Word], script: Word) -> dict[str, str]:
    """The `$0`, `$1` and so on of `sh -c SCRIPT a b`."""
    after = next(position for position, word in enumerate(words) if word is script) + 1
    return {str(number): word.text for number, word in enumerate(words[after:])}


def _within(folder: str, flow: Flow) -> Flow:
    if folder == ".":
        return flow
    flow = flow.in_subshell()
    flow.scope.enter(folder)
    return flow


def _change_folder(program: str, words: list[str], scope: Scope) -> None:
    if program in ("popd", "pop-location") and scope.pushed:
        scope.enter(scope.pushed.pop())
    if program not in FOLDER_CHANGERS:
        return
    if program.startswith("push"):
        scope.pushed.append(scope.cwd)
    folder = [*Arguments(words).operands, "~"][0]
    scope.enter(scope.variables.get("OLDPWD", ".") if folder == "-" else folder)
