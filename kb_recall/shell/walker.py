"""Following a parsed line: which commands run, where, and what becomes of the text that each is given."""

from __future__ import annotations

import os
import re
import time

from ast_grep_py import SgNode

from kb_recall.shell.effects import Effects, TooLongError, TooLongToParseError
from kb_recall.shell.flow import Fate, Flow, output_into
from kb_recall.shell.glance import checkout_root
from kb_recall.shell.invocation import Invocation
from kb_recall.shell.places import Paths
from kb_recall.shell.syntax import Script
from kb_recall.shell.trace import Trace
from kb_recall.shell.words import LISTED, SUBSTITUTIONS, Scope

MOST_SECONDS = 0.25
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_STATEMENTS = ("command", "list", "pipeline", "redirected_statement", "subshell", "compound_statement")
_KNOWN_VARIABLES = ("HOME", "CLAUDE_PROJECT_DIR")


def effects_of(line: str, cwd: str, max_parsed_chars: int) -> Effects:
    deadline = time.monotonic() + MOST_SECONDS
    known_to_run = frozenset[str]()
    while True:  # text that was stored may later turn out to be run
        trace = Trace(cwd, deadline, known_to_run)
        Walker(trace, max_parsed_chars).read_line(line, cwd)
        if trace.stored.found_to_run <= known_to_run or not trace.effects.is_complete:
            return trace.effects
        known_to_run |= trace.stored.found_to_run


class Walker:
    def __init__(self, trace: Trace, max_parsed_chars: int) -> None:
        self.trace = trace
        self._max_parsed_chars = max_parsed_chars

    def read_line(self, line: str, cwd: str) -> None:
        variables = {"CLAUDE_PROJECT_DIR": checkout_root(cwd) or cwd}
        variables |= {name: os.environ[name] for name in _KNOWN_VARIABLES if name in os.environ}
        try:
            self.read(line, Scope(cwd, variables), Fate.SHOWN)
        except (TooLongError, RecursionError) as error:
            self.trace.effects.was_too_long_to_parse = isinstance(error, TooLongToParseError)
            self.trace.effects.is_complete = False

    def read(self, text: str, scope: Scope, output: Fate) -> None:
        script = Script(text, self._max_parsed_chars)
        scope_at_start = scope.copy()
        self._walk(script.root, Flow(script, scope, output, is_captured=output is not Fate.SHOWN))
        self.trace.spell_statements(script.statements())
        for piece in script.pieces() if script.is_doubtful else []:
            self.trace.spell([piece])
            part = Script(piece, self._max_parsed_chars)
            self._walk(part.root, Flow(part, scope_at_start, Fate.PASSED_ON, is_captured=True))

    # Statements

    def _walk(self, node: SgNode, flow: Flow) -> None:
        self.trace.check_time()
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
            self.substitutions(node, flow, Fate.PASSED_ON)
            flow.script.mark_as_mention(node)
            self._redirect(flow)
        elif kind in SUBSTITUTIONS:
            self.substitutions(node, flow, Fate.PASSED_ON)
        else:
            self._compound(node, self._redirect(flow)._replace(redirects=()))
            self.take_input(flow, Fate.PASSED_ON)

    def _compound(self, node: SgNode, flow: Flow) -> None:
        if node.kind() == "for_statement":
            self._loop(node, flow)
            return
        if node.kind() == "subshell":
            flow = flow.in_subshell()
        elif node.kind() == "function_definition":  # where its output will go is not known
            flow = flow.in_subshell()._replace(output=Fate.PASSED_ON)
        for child in node.named_children():
            self._walk(child, flow)
            if child.kind() in _STATEMENTS:
                flow.script.mark_end(child)
                self.trace.undo_failed_cd(flow.scope)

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
            flow.script.mark_end(statement)
        self._walk(last, flow)

    def _pipeline(self, node: SgNode, flow: Flow) -> None:
        stages = node.named_children()
        *earlier, last = stages
        if earlier:  # otherwise it continues the line of a here-document
            self.trace.listed = []
        outputs = self._fates_of_input(stages[1:], flow)
        for stage, output in zip(earlier, outputs, strict=True):
            self._walk(stage, flow.in_subshell()._replace(output=output, is_captured=True, redirects=()))
        self._walk(last, flow.in_subshell())
        self.trace.piped_text = ""

    def _fates_of_input(self, stages: list[SgNode], flow: Flow) -> list[Fate]:
        """For each of the last stages of a pipeline. Text is only shown if every stage from there on just reads it."""
        fates = []
        fate = flow.output
        for stage in reversed(stages):
            fate = max(fate, self._fate_in(stage, flow))
            if fate is not Fate.SHOWN:
                fate = max(fate, output_into(stage.text()))
            fates.append(fate)
        return fates[::-1]

    def _fate_in(self, stage: SgNode, flow: Flow) -> Fate:
        """Found by following the stage apart, with a walker whose effects are thrown away."""
        trial = Walker(self.trace.blank_copy(), self._max_parsed_chars)
        trial._walk(stage, flow.in_subshell()._replace(script=flow.script.unmarked()))
        return trial.trace.fate_of_input

    def _redirected(self, node: SgNode, flow: Flow) -> None:
        """The grammar puts the rest of a here-document's first line inside its redirection."""
        bodies = [child for child in node.named_children() if child.kind() not in _REDIRECTS]
        redirects = list(flow.redirects)
        followers = []  # such as the `| sh` of `cat <<EOF | sh`
        for redirect in _children_of_kinds(node, _REDIRECTS):
            redirects.append(redirect)
            if redirect.kind() == "heredoc_redirect":
                redirects += _children_of_kinds(redirect, _REDIRECTS)
                followers += _children_of_kinds(redirect, _STATEMENTS)

        body_flow = flow._replace(redirects=tuple(redirects))
        follower_flow = flow._replace(redirects=())
        is_piped = bool(followers) and followers[0].text().startswith("|")
        if is_piped:
            (output,) = self._fates_of_input(followers[:1], follower_flow)
            body_flow = body_flow._replace(output=output, is_captured=True)
        if not bodies:
            self._redirect(body_flow)
        for body in bodies:
            self._walk(body, body_flow)
        for follower in followers:
            self._walk(follower, follower_flow)

    def _loop(self, node: SgNode, flow: Flow) -> None:
        variable, body = node.field("variable"), node.field("body")
        values = []
        for value in node.field_children("value"):
            values += [word.text for word in flow.scope.words(value)]
            self.substitutions(value, flow, Fate.PASSED_ON)
        if variable and body:
            for text in values or [LISTED]:
                flow.scope.variables[variable.text()] = text
                self._walk(body, flow)

    def _assign(self, node: SgNode, flow: Flow) -> None:
        name, value = node.field("name"), node.field("value")
        if name and value:
            flow.scope.variables[name.text()] = flow.scope.value(value)
            self.substitutions(value, flow, self.trace.stored.put_in_variable(name.text()))

    def substitutions(self, node: SgNode, flow: Flow, output: Fate) -> None:
        """Follow each `$(...)` in a word."""
        if node.kind() not in SUBSTITUTIONS:
            may_hold_one = "(" in node.text() or "`" in node.text()
            for child in node.named_children() if may_hold_one else []:
                self.substitutions(child, flow, output)
            return
        self.trace.listed = []
        inside = Flow(flow.script, flow.scope.copy(), output, is_captured=True)
        for statement in node.named_children():
            self._walk(statement, inside)
        self.trace.spell_statements(flow.script.statements(node))

    # Redirections

    def _redirect(self, flow: Flow) -> Flow:
        """Note the files that are redirected to and from. Returns the flow with where the output now goes."""
        for redirect in flow.redirects:
            target = redirect.field("destination")
            if redirect.kind() == "file_redirect" and target:
                flow = self._redirect_to(target, redirect, flow)
        return flow

    def _redirect_to(self, target: SgNode, redirect: SgNode, flow: Flow) -> Flow:
        self.substitutions(target, flow, output_into((redirect.parent() or redirect).text()))
        signs = [child.text() for child in redirect.children() if not child.is_named() or child.kind() == "ERROR"]
        operator = "".join(signs)
        is_output = ">" in operator
        if target.kind() == "process_substitution":
            return flow.also_to(output_into(target.text())) if is_output else flow
        path = flow.scope.value(target)
        if operator.endswith("&") and path.isdigit():
            return flow
        places = Paths(flow.scope, self.trace.listed).of([path])
        if not is_output:
            self.trace.listed = places
            self.trace.stored.note_named(path)
            return flow
        self.trace.write(places, flow.scope)
        return flow.also_to(self.trace.stored.put_in_file(path))._replace(output_file=path)

    def take_input(self, flow: Flow, fate: Fate) -> str:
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
            if fate is Fate.SHOWN:
                flow.script.mark_as_mention(node)
            elif fate is Fate.RUN:
                self.read(texts[-1], flow.scope.copy(), Fate.PASSED_ON)
        return "\n".join(texts)

    def _backticks(self, document: str, flow: Flow) -> None:
        """The shell runs those of an unquoted here-document, which the grammar overlooks."""
        if "`" in document:
            for command in dict.fromkeys(document.replace("\\`", "").split("`")[1::2]):
                self.read(command, flow.scope.copy(), Fate.PASSED_ON)

    # Commands

    def _command(self, node: SgNode, flow: Flow) -> None:
        typed = []
        redirects = list(flow.redirects)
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
            self.trace.check_time()
            words += flow.scope.words(each)
        flow = self._redirect(flow._replace(redirects=tuple(redirects)))
        if words:
            Invocation(self, words, flow).follow()


def _children_of_kinds(node: SgNode, kinds: tuple[str, ...]) -> list[SgNode]:
    return [child for child in node.children() if child.kind() in kinds]
