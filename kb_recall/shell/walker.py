"""Following a parsed line: which commands run, where, and what becomes of the text that each is given."""

from __future__ import annotations

import os
import re
import time

from ast_grep_py import SgNode

from kb_recall.shell.effects import Effects, Place, TooLongError, TooLongToParseError
from kb_recall.shell.flow import PASSED_ON, RUN, SHOWN, Flow, output_into
from kb_recall.shell.invocation import Invocation
from kb_recall.shell.options import program_name
from kb_recall.shell.places import places
from kb_recall.shell.syntax import Script
from kb_recall.shell.words import LISTED, SUBSTITUTIONS, Scope

MOST_SECONDS = 0.25
MAX_SPELLED_CHARS = 1_000_000
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_STATEMENTS = ("command", "list", "pipeline", "redirected_statement", "subshell", "compound_statement")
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


class Walker:
    """`scripts` names the files that the line writes and then runs."""

    def __init__(self, deadline: float, max_parsed_chars: int, scripts: set[str]) -> None:
        self.effects = Effects()
        self.written_then_used: set[str] = set()
        self.start = ""  # the folder that the line starts in
        self.listed: list[Place] = []  # the paths that the last command passed on
        self.piped_text = ""  # the text that it passed on, where that is known
        self._deadline = deadline
        self._max_parsed_chars = max_parsed_chars
        self._scripts = scripts
        self._written_names: set[str] = set()
        self._spelled_chars = 0

    def read_line(self, line: str, cwd: str) -> None:
        self.start = cwd
        variables = {name: os.environ[name] for name in _KNOWN_VARIABLES if name in os.environ}
        try:
            self.read(line, Scope(cwd, variables), SHOWN)
        except (TooLongError, RecursionError) as error:
            self.effects.was_too_long_to_parse = isinstance(error, TooLongToParseError)
            self.effects.is_complete = False

    def read(self, text: str, scope: Scope, output: str) -> None:
        script = Script(text, self._max_parsed_chars)
        scope_at_start = scope.copy()
        self._walk(script.root, Flow(script, scope, output))
        self.spell([script.without_mentions()])
        for piece in script.pieces() if script.is_doubtful else []:
            self.spell([piece])
            part = Script(piece, self._max_parsed_chars)
            self._walk(part.root, Flow(part, scope_at_start, PASSED_ON))

    def spell(self, spellings: list[str]) -> None:
        self._spelled_chars += sum(map(len, spellings))
        if self._spelled_chars > MAX_SPELLED_CHARS:
            raise TooLongError
        self.effects.spellings += spellings

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TooLongError

    # Statements

    def _walk(self, node: SgNode, flow: Flow) -> None:
        self.check_time()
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
            self.substitutions(node, flow, PASSED_ON)
            flow.script.mark_as_mention(node)
            self._redirect(flow)
        elif kind in SUBSTITUTIONS:
            self.substitutions(node, flow, PASSED_ON)
        else:
            self._compound(node, self._redirect(flow)._replace(redirects=()))
            self.take_input(flow, PASSED_ON)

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
            self.listed = []
        output = output_into(node.text().partition("|")[2])
        for stage in earlier:
            self._walk(stage, flow.in_subshell()._replace(output=output, redirects=()))
        self._walk(last, flow.in_subshell())
        self.piped_text = ""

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
            inner_flow = inner_flow._replace(output=output_into(followers[0].text()))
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
            self.substitutions(value, flow, PASSED_ON)
        if variable and body:
            for text in values or [LISTED]:
                flow.scope.variables[variable.text()] = text
                self._walk(body, flow)

    def _assign(self, node: SgNode, flow: Flow) -> None:
        name, value = node.field("name"), node.field("value")
        if name and value:
            flow.scope.variables[name.text()] = flow.scope.value(value)
            self.substitutions(value, flow, PASSED_ON)

    def substitutions(self, node: SgNode, flow: Flow, output: str) -> None:
        """Follow each `$(...)` in a word."""
        if node.kind() not in SUBSTITUTIONS:
            may_hold_one = "(" in node.text() or "`" in node.text()
            for child in node.named_children() if may_hold_one else []:
                self.substitutions(child, flow, output)
            return
        self.listed = []
        inside = Flow(flow.script, flow.scope.copy(), output)
        for statement in node.named_children():
            self._walk(statement, inside)
        self.spell([flow.script.without_mentions(node)])

    # Redirections

    def _redirect(self, flow: Flow) -> Flow:
        """Note the files that are redirected to and from. Returns the flow with where the output now goes."""
        for redirect in flow.redirects:
            target = redirect.field("destination")
            if redirect.kind() != "file_redirect" or not target:
                continue
            self.substitutions(target, flow, output_into((redirect.parent() or redirect).text()))
            path = flow.scope.value(target)
            operator = "".join(
                child.text() for child in redirect.children() if not child.is_named() or child.kind() == "ERROR"
            )
            if ">" not in operator:
                self.listed = places(path, flow.scope, self.listed)
                self.note_use(["<", path])
            elif target.kind() == "process_substitution":
                flow = flow._replace(output=output_into(target.text()))
            elif not (operator.endswith("&") and path.isdigit()):
                flow = self.write(places(path, flow.scope, self.listed), flow)
        return flow

    def write(self, written: list[Place], flow: Flow) -> Flow:
        if not flow.scope.is_remote:
            self.effects.written += written
        names = {os.path.basename(place.path) for place in written if not place.path.startswith("/dev/")}
        self._written_names |= names
        for name in names & self._scripts:
            is_for_shell = os.path.splitext(name)[1] in ("", ".sh", ".bash", ".zsh", ".ps1")
            flow = flow._replace(output=RUN if is_for_shell else PASSED_ON)
        return flow

    def note_use(self, words: list[str]) -> None:
        """A command that may run a file has these words."""
        if not self._written_names or program_name(words[0]) in _NEVER_RUN_FILES:
            return
        text = " ".join(words)
        named = set(re.split(r"[\s/\\=@;'\"]", text))
        for name in self._written_names:
            if name in named or (" " in name and name in text) or "*" in text or name.lower() in _RUN_UNNAMED:
                self.written_then_used.add(name)

    def take_input(self, flow: Flow, fate: str) -> str:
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
            self.substitutions(node, flow, fate)
            if fate == SHOWN:
                flow.script.mark_as_mention(node)
            elif fate == RUN:
                self.read(texts[-1], flow.scope.copy(), PASSED_ON)
        return "\n".join(texts)

    def _backticks(self, document: str, flow: Flow) -> None:
        """The shell runs those of an unquoted here-document, which the grammar overlooks."""
        if "`" in document:
            for command in dict.fromkeys(document.replace("\\`", "").split("`")[1::2]):
                self.read(command, flow.scope.copy(), PASSED_ON)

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
            self.check_time()
            words += flow.scope.words(each)
        flow = self._redirect(flow._replace(redirects=tuple(redirects)))
        if words:
            Invocation(self, words, flow).follow()
