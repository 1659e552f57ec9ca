"""Each host's payloads for the hook, as one conversation sends them."""

import json

import pytest


class Agent:
    prompt_event = "UserPromptSubmit"
    tool_event = "PreToolUse"
    shell_tool = "Bash"
    edit_tool, path_key = "Write", "file_path"
    our_tools = "mcp__recall__"

    def __init__(self, person, cwd=None, session="one"):
        self.person = person
        self.cwd = cwd or person.project
        self.session = session

    def payload(self, event):
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd)}

    def hook_arguments(self, event):
        return [self.name]

    def send(self, event, **fields):
        """The last thing that the hook prints."""
        payload = json.dumps(self.payload(event) | fields)
        printed = self.person.recall("hook", *self.hook_arguments(event), stdin=payload, cwd=self.person.home)
        return json.loads(printed.rpartition("\n")[2] or "{}")

    def prompt(self):
        return self.send(self.prompt_event, prompt="go on")

    def call(self, tool, arguments, **fields):
        return self.send(self.tool_event, tool_name=tool, tool_input=arguments, **fields)

    def denial(self, reply):
        """The reason, if the reply is a denial in the form that this host reads."""
        decision = reply.get("hookSpecificOutput", {})
        return decision["permissionDecisionReason"] if decision.get("permissionDecision") == "deny" else ""

    def shell(self, command, **arguments):
        return self.denial(self.call(self.shell_tool, {"command": command, **arguments}))

    def edit(self, path, content="new"):
        return self.denial(self.call(self.edit_tool, {self.path_key: str(path), "content": content}))

    def announce(self, tool, call="", **arguments):
        return self.call(self.our_tools + tool, arguments, tool_use_id=call)


class Claude(Agent):
    name = "claude"


class Codex(Agent):
    name = "codex"

    def edit(self, path, content="new"):
        patch = f"*** Begin Patch\n*** Update File: {path}\n+{content}\n*** End Patch\n"
        return self.denial(self.call("apply_patch", {"command": patch}))


class Gemini(Agent):
    name = "gemini"
    prompt_event, tool_event = "BeforeAgent", "BeforeTool"
    shell_tool, edit_tool = "run_shell_command", "write_file"
    our_tools = "mcp_recall_"

    def denial(self, reply):
        return reply["reason"] if reply.get("decision") == "deny" else ""


class Copilot(Agent):
    name = "copilot"
    prompt_event, tool_event = "userPromptSubmitted", "preToolUse"
    shell_tool, edit_tool, path_key = "bash", "edit", "path"
    our_tools = "recall-"

    def payload(self, event):
        return {"sessionId": self.session, "cwd": str(self.cwd)}

    def hook_arguments(self, event):
        return ["copilot", event]

    def call(self, tool, arguments, **fields):
        return self.send(self.tool_event, toolName=tool, toolArgs=arguments)

    def denial(self, reply):
        return super().denial({"hookSpecificOutput": reply})


class VsCode(Agent):
    name = "vscode"
    shell_tool, edit_tool, path_key = "run_in_terminal", "replace_string_in_file", "filePath"
    our_tools = "mcp_recall_"

    def hook_arguments(self, event):
        return ["copilot", event[0].lower() + event[1:]]


class Cursor(Agent):
    name = "cursor"
    tool_event = "preToolUse"
    shell_tool = "Shell"
    our_tools = "MCP:"
    generation = 1

    def payload(self, event):
        ids = {"conversation_id": self.session, "generation_id": str(self.generation)}
        return {"hook_event_name": event, "workspace_roots": [str(self.cwd)], "cursor_version": "3.0", **ids}

    def prompt(self):
        self.generation += 1

    def denial(self, reply):
        return reply["agent_message"] if reply.get("permission") == "deny" else ""


each_host = pytest.mark.parametrize(
    "host", [Claude, Codex, Gemini, Copilot, VsCode, Cursor], ids=lambda host: host.name
)


def another_project(person, name="blog"):
    """A second registered repository beside `shop`."""
    folder = person.home / name
    person.write(folder / "README.md", name)
    person.git("init", "-qb", "main", cwd=folder)
    person.commit(f"Start {name}", cwd=folder)
    person.register(projects=[str(person.project), str(folder)])
    return folder
