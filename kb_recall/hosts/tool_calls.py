"""Reading a tool call and its result. Hosts name a tool's arguments much alike."""

import re
from collections.abc import Mapping

from kb_recall.delivery.conversation import checksum
from kb_recall.hosts.event import Action, Event, EventKind, ToolCall
from kb_recall.hosts.payload import JsonObject, fields, parse_object, text

PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
FOLDER_KEYS = ("dir_path", "directory", "working_directory", "workdir", "cwd")
REMARK_KEYS = ("description", "explanation", "instruction")  # a model rewords these on a second try
PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def read_call(name: str, given: object, actions: Mapping[str, Action], our_prefix: str) -> ToolCall:
    """`actions` says what the host's tools do, and `our_prefix` starts the names of our own."""
    arguments = _as_arguments(given)
    if name.startswith(our_prefix):
        return ToolCall(Action.RECALL, tool=name.removeprefix(our_prefix), arguments=arguments)
    action = actions.get(name, Action.OTHER)
    paths = _texts_at(arguments, PATH_KEYS)
    if action is Action.EDIT and not paths:
        paths = _patched_paths(text(arguments, "command") or text(arguments, "input"))
    call = ToolCall(action, arguments=arguments, paths=paths)
    if action is not Action.COMMAND:
        return call
    folders = _texts_at(arguments, FOLDER_KEYS)
    return call._replace(command=text(arguments, "command"), folder=folders[0] if folders else "")


def _as_arguments(given: object) -> JsonObject:
    """Some hosts send them as JSON text, and a patch as itself."""
    if isinstance(given, str):
        return parse_object(given) or {"input": given}
    return fields(given)


def _texts_at(arguments: JsonObject, keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text(arguments, key) for key in keys if text(arguments, key))


def _patched_paths(patch: str) -> tuple[str, ...]:
    lines = (line.strip() for line in patch.split("\n"))
    return tuple(line.partition(": ")[2] for line in lines if line.startswith(PATCH_HEADINGS))


def with_result(event: Event, exit_code: int, output: str) -> Event:
    """For hosts that report a failed command as a finished one."""
    event = event._replace(call=event.call._replace(output=output))
    is_only_a_no = exit_code == 1 and not output.strip()  # as grep and test say it
    if event.call.action is Action.COMMAND and exit_code != 0 and not is_only_a_no:
        return event._replace(kind=EventKind.FAILURE)
    return event


def split_exit_code(result: str, label: str) -> tuple[int, str]:
    """The number after the last `label` in a command's result, and the lines before it."""
    before, found, after = result.rpartition(label)
    digits = re.match("[0-9]{1,10}", after)
    if not (found and digits):
        return 0, result
    return int(digits[0]), before.rpartition("\n")[0]


def fingerprint(event: Event) -> str:
    """The same for a tool call and its repeat."""
    call = event.call
    if call.action is Action.COMMAND:
        return checksum(f"{event.call_folder}\n{call.command}")
    telling = [(name, value) for name, value in call.arguments.items() if name not in REMARK_KEYS]
    return checksum(repr(sorted(telling)))
