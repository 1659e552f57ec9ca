"""What each host's module provides."""

import json
from collections.abc import Mapping

from kb_recall.delivery.cost_guard import TokenUse
from kb_recall.delivery.guards import ModelReply
from kb_recall.hosts.event import Event, EventKind
from kb_recall.hosts.installer import Installer
from kb_recall.hosts.payload import JsonObject
from kb_recall.hosts.processes import AgentProcess, parent_of_hook
from kb_recall.hosts.reply import Reply, Verdict

USUAL_COMMAND_PREFIX = "/recall:"


class Host:
    title = ""
    programs: tuple[str, ...] = ()  # any of them on PATH shows that it is installed
    opening_event = ""  # its own name for an event that delivers the opening
    command_prefix = USUAL_COMMAND_PREFIX  # how the person calls one of our commands
    steps_left: tuple[str, ...] = ()  # what setup cannot do for the person
    has_bash_on_windows = False  # the others run hooks there with PowerShell
    context_cap = 10_000  # of one hook's context, in UTF-16 units
    shows_notices = True  # it can show the person a line that the model does not get
    can_ask = False  # it can put a tool call to the person with our text
    opens_at_tools = False  # no other event can deliver the opening after a compaction
    names_calls = False  # it gives a tool call's id to the server as well as to the hook
    starts_server_elsewhere = False  # the server's working folder need not be in the project
    has_folder_for_each_project = False  # of transcripts, in which every line names the branch
    reads_nested_instructions = False  # it loads a folder's instructions when it comes to work there
    follows_includes = False  # it loads what its instructions name as `@path`
    silent_events: tuple[EventKind, ...] = ()  # their context never reaches the model

    def read(self, payload: JsonObject, name: str, environment: Mapping[str, str]) -> Event | None:
        """None for an event to ignore. `name` is the event named on the command line, if any."""
        raise NotImplementedError

    def needs_no_answer(self, event: Event) -> bool:
        """Whether the event can bring nothing, so that not even the project need be looked up."""
        return False

    def write(self, event: Event, reply: Reply) -> JsonObject:
        """The JSON to print; empty for nothing."""
        raise NotImplementedError

    def printed(self, event: Event, reply: Reply) -> str:
        output = self.write(event, reply)
        if not output:
            return ""
        if reply.verdict is Verdict.ASK:  # a diff stays exact
            return json_line(output)
        return self.with_own_prefix(json_line(output))

    def with_own_prefix(self, text: str) -> str:
        return text.replace(USUAL_COMMAND_PREFIX, self.command_prefix)

    def token_use(self, event: Event) -> TokenUse | None:
        """The size and time of the model's last reply, where the host exposes them."""
        return None

    def last_reply(self, event: Event, asked_since: float) -> ModelReply | None:
        """The newest in the transcript, which may lag behind the event. `asked_since` is a monotonic time."""
        return None

    def is_unattended(self, event: Event) -> bool:
        """Whether its transcript says that no person is there. What its variables say is read without it."""
        return False

    def agent_process(self, environment: Mapping[str, str]) -> AgentProcess:
        """The one that has called the hook."""
        return parent_of_hook(self.programs, environment)

    def is_running(self, session: str, process: AgentProcess, environment: Mapping[str, str]) -> bool:
        """Whether an earlier conversation, which was held in that process, is still open."""
        return process.is_alive()

    def folder(self, environment: Mapping[str, str]) -> str:
        """Where it keeps the person's settings."""
        raise NotImplementedError

    def instructions_in(self, folder: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        """The names, from a folder of the project, of the files and the folders of rules that it loads by itself."""
        return []

    def personal_instructions(self, event: Event, environment: Mapping[str, str]) -> list[str]:
        """The paths of those that it loads in every project."""
        return []

    def excluded_instructions(self, root: str, event: Event, environment: Mapping[str, str]) -> list[str]:
        """Globs for the whole paths of those that its settings tell it to skip."""
        return []

    def most_instruction_bytes(self, root: str, environment: Mapping[str, str]) -> int | None:
        """Where it cuts the project's instructions, counted together from the root down."""
        return None

    def loads_auto_memory(self, event: Event, environment: Mapping[str, str]) -> bool:
        return False

    def install(self, installer: Installer) -> None:
        """Tell `installer` what belongs in which of the host's files."""
        raise NotImplementedError

    def loads_plugin(self, installer: Installer) -> bool:
        """Whether it gets our hooks, server and commands from our plugin, in every folder."""
        return False

    def left_after_uninstall(self, installer: Installer) -> str:
        """What of ours only the host can remove, and how."""
        return ""

    def obstacle(self, installer: Installer) -> str:
        """What in the host's own settings keeps our hooks from running, and how to mend it."""
        return ""


def json_line(value: JsonObject) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
