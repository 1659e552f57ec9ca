"""The agents' own CLIs, run without a terminal in one person's throwaway HOME, against the mock model."""

import json
import os
import shutil
from pathlib import Path

import pytest
from mock_model import Call

CHECKOUT = Path(__file__).parents[2]
AGENTS = Path(os.environ.get("RECALL_TEST_AGENTS") or CHECKOUT / ".agents")
KEY = "not-a-real-key"


class Agent:
    warm_up = ()  # calls that give the server time to start

    def __init__(self, person, model):
        self.person, self.model = person, model
        self.program = next(AGENTS.glob(self.installed_at), None)
        if not self.program:
            pytest.skip(f"{self.name} is not in {AGENTS}; .ci/install-agents installs it")
        (person.home / "tmp").mkdir(exist_ok=True)
        self.env = {"TMPDIR": str(person.home / "tmp"), "SHELL": "/bin/bash"} | self.configure()

    def chat(self, prompt, *calls, resume=False):
        """One turn in which the model makes these calls. Returns each request that it was sent, as JSON text."""
        self.model.script, self.model.requests = list(calls), []
        done = self.person.run(self.program, *self.arguments(prompt, resume), env=self.env)
        assert self.model.requests and not self.model.script, done
        return [json.dumps(request, ensure_ascii=False) for request in self.model.requests]

    def save(self, content):
        return self.chat("Remember that.", *self.warm_up, self.ours("save_memory", content=content))


class Claude(Agent):
    name, installed_at = "claude", "cc/node_modules/@anthropic-ai/claude-code-*/claude"
    warm_up = (Call("ToolSearch", {"query": "select:mcp__recall__save_memory,mcp__recall__update_readme"}),)
    allowed = ("--allowedTools", "Bash")

    def configure(self):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ENABLE_TOOL_SEARCH": "true"}
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.model.url} | quiet

    def arguments(self, prompt, resume):
        return ["-p", prompt, *["--continue"] * resume, "--permission-mode", "default", *self.allowed]

    def ours(self, tool, **arguments):
        return Call(f"mcp__recall__{tool}", arguments)

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.person.project / path)})

    def subagent(self, *replies):
        """The script for starting a subagent that gives these replies and ends."""
        return [Call("Agent", {"description": "Work", "prompt": "Work.", "run_in_background": False}), *replies, []]


class Codex(Agent):
    name, installed_at = "codex", "codex/node_modules/@openai/codex-*/vendor/*/bin/codex"

    def configure(self):
        settings = f"""\
            model = "mock"
            model_provider = "mock"
            check_for_update_on_startup = false
            mcp_optional_startup_grace_ms = 30000
            sandbox_mode = "danger-full-access"
            analytics.enabled = false
            features.plugins = false
            model_providers.mock = {{ name = "mock", base_url = "{self.model.url}/v1", env_key = "MOCK_KEY" }}
            projects."{self.person.project}".trust_level = "trusted"
        """
        self.person.write(self.person.home / ".codex/config.toml", settings)
        return {"MOCK_KEY": KEY}

    def arguments(self, prompt, resume):
        """The flag stands in for the screen on which a person trusts the hooks."""
        return ["exec", *["resume", "--last"] * resume, "--dangerously-bypass-hook-trust", prompt]

    def ours(self, tool, **arguments):
        return Call(tool, arguments, "mcp__recall")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False})

    def read(self, path):
        return self.shell(f"cat {path}")


class Gemini(Agent):
    name, installed_at = "gemini", "gemini/node_modules/.bin/gemini"

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"allowed": ["run_shell_command"]},
        }
        folder = self.person.home / ".gemini"
        self.person.write(folder / "settings.json", json.dumps(settings))
        self.person.write(folder / "trustedFolders.json", json.dumps({str(self.person.project): "TRUST_FOLDER"}))
        path = os.pathsep.join([self.person.env["PATH"], os.path.dirname(shutil.which("node"))])
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url, "PATH": path}

    def arguments(self, prompt, resume):
        return ["-p", prompt, *["--resume", "latest"] * resume]

    def ours(self, tool, **arguments):
        return Call(f"mcp_recall_{tool}", arguments)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def subagent(self, *replies):
        start = Call("invoke_agent", {"agent_name": "generalist", "prompt": "Work."})
        return [start, *replies, Call("complete_task", {"result": {"response": "Done."}})]


class Copilot(Agent):
    name, installed_at = "copilot", "copilot/node_modules/@github/copilot-*/copilot"

    def configure(self):
        trusted = json.dumps({"trustedFolders": [str(self.person.project)]})
        self.person.write(self.person.home / ".copilot/config.json", trusted)
        provider = {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        return {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "gpt-4.1"} | provider

    def arguments(self, prompt, resume):
        return ["-p", prompt, *["--continue"] * resume, "--allow-tool=shell"]

    def ours(self, tool, **arguments):
        return Call(f"recall-{tool}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, path):
        return Call("view", {"path": str(self.person.project / path)})


ALL = (Claude, Codex, Gemini, Copilot)
