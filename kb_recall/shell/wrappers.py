"""Programs that run another command, which is given as words or as a script."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.shell.options import GIT_VALUED, Arguments, is_option, program_name
from kb_recall.shell.words import LISTED, Word

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "source", ".")
SHELL_VALUED = "-o -O"
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
MOST_GLOBAL_OPTIONS = 16
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_FOLDER_OPTIONS = {"env": ("-C", "--chdir"), "sudo": ("-D", "--chdir"), "uv run": ("--directory",)}


class Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    own_operands: int = 0  # before the command, such as a duration or a container


_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint --platform "
    "--mount -l --label -m --memory --cpus -h --hostname --add-host --index --pull --gpus --cap-add"
)
_UV = "--with -w --from --python -p --project --directory --extra --group --package --env-file --index"
_NPX = "-p --package -w --workspace --filter"
_WRAPPERS = {
    **dict.fromkeys(("!", "builtin", "command", "coproc", "nohup", "setsid", "busybox", "unbuffer"), Wrapper()),
    **dict.fromkeys(("do", "then", "else", "elif", "if", "while", "until"), Wrapper()),  # in text that does not parse
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pipx run"), Wrapper()),
    **dict.fromkeys(("npx", "bunx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), Wrapper(_NPX)),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), Wrapper(_UV)),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run", "pixi run"), Wrapper("-n --name -p --prefix -e")),
    **{
        f"{program} {verb}": Wrapper(_CONTAINER, own_operands=1)
        for program in ("docker", "podman", "docker compose", "docker-compose", "docker container")
        for verb in ("exec", "run")
    },
    "kubectl exec": Wrapper("-c --container -n --namespace --context", own_operands=1),
    "aws-vault exec": Wrapper(own_operands=1),
    "direnv exec": Wrapper(own_operands=1),
    "mise exec": Wrapper(),
    "op run": Wrapper("--env-file"),
    "doppler run": Wrapper("-p -c --project --config"),
    "dotenv": Wrapper("-e -f"),
    "cross-env": Wrapper(),
    "sudo": Wrapper("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir"),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u -C --unset --chdir"),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f -o --format --output"),
    "timeout": Wrapper("-k -s --kill-after --signal", own_operands=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -s"),
    "caffeinate": Wrapper("-t -w"),
    "xvfb-run": Wrapper("-s -n"),
    "flock": Wrapper("-w -E --timeout", own_operands=1),
    "chroot": Wrapper(own_operands=1),
    "taskset": Wrapper(own_operands=1),
    "wsl": Wrapper("-d -u"),
    "xargs": Wrapper("-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "parallel": Wrapper("-j -n -I --jobs"),
}
_FIRST_WORDS = {name.split()[0] for name in _WRAPPERS}
_BEFORE_VERB = "-f --file -p --project-name --profile --env-file -H --host --context -n --namespace --directory -C"
_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w"


class Wrapped(NamedTuple):
    words: list[Word]
    folder: str = "."  # where it is run


def wrapped_command(words: list[Word]) -> Wrapped | None:
    """The command that `sudo -u x rm y` runs."""
    texts = [word.text for word in words]
    program = program_name(texts[0])
    runs_a_module = program.startswith("python") and len(texts) > 2 and texts[1] == "-m"
    if runs_a_module:
        return Wrapped(words[2:])
    name, rest = _wrapper_name(program, texts[1:])
    if not name:
        return None
    arguments = Arguments(rest, _WRAPPERS[name].valued, leading=True)
    only_looks_it_up = name == "command" and arguments.has("-v", "-V")
    if only_looks_it_up:
        return None
    command = _command_among(arguments.operands, name)
    if not command:
        return None
    inner = _last(words, len(command))
    if name in ("xargs", "parallel"):
        placeholder = arguments.value("-I", "-J", default="{}")
        inner = _with_listed_paths(inner, placeholder)
    folder = arguments.value(*_FOLDER_OPTIONS.get(name, ()), default=".")
    return Wrapped(inner, folder)


def _command_among(operands: list[str], wrapper_name: str) -> list[str]:
    """What follows the wrapper's own operands, any more of its options, and any `NAME=value`. Empty if none does."""
    wrapper = _WRAPPERS[wrapper_name]
    command = operands[wrapper.own_operands :]
    if wrapper_name != "flock":  # `flock FILE -c` takes a script, not a command
        command = _after_options(command, wrapper)
    while command and _ASSIGNMENT.match(command[0]):
        command = command[1:]
    if command and is_option(command[0]):
        return []
    return command


def _after_options(words: list[str], wrapper: Wrapper) -> list[str]:
    if words and is_option(words[0]):
        return Arguments(words, wrapper.valued, leading=True).operands
    return words


def _wrapper_name(program: str, rest: list[str]) -> tuple[str, list[str]]:
    """Such as `docker compose exec`, with the words after it. Empty if the command is no wrapper."""
    name = program
    while name not in _WRAPPERS:
        operands = Arguments(rest, _BEFORE_VERB, leading=True).operands
        if program not in _FIRST_WORDS or not operands or name.count(" ") == 2:
            return "", []
        name, rest = f"{name} {operands[0]}", operands[1:]
    return name, rest


def _with_listed_paths(words: list[Word], placeholder: str) -> list[Word]:
    if not any(placeholder in word.text for word in words):
        return [*words, Word(LISTED)]
    return [Word(LISTED) if word.text == placeholder else word for word in words]


def commands_of_find(words: list[Word]) -> list[list[Word]]:
    commands: list[list[Word]] = []
    is_inside = False
    for word in words:
        if is_inside and word.text in (";", "+"):
            is_inside = False
        elif is_inside:
            commands[-1].append(word)
        elif word.text in FIND_ACTIONS:
            commands.append([])
            is_inside = True
    return [_with_listed_paths(command, "{}") for command in commands if command]


def script_words(words: list[Word]) -> list[Word]:
    """The words that `bash -c`, `eval` or `ssh` joins and runs as a script."""
    program, rest = program_name(words[0].text), [word.text for word in words[1:]]
    if program in SHELLS:
        arguments = Arguments(rest, SHELL_VALUED, leading=True)
        if arguments.has("-c") and arguments.operands:
            return [words[-len(arguments.operands)]]
        return []
    if program == "trap":
        return words[1:2]
    if program in ("eval", "iex", "invoke-expression"):
        return words[1:]
    if program == "watch":
        return _last(words, len(Arguments(rest, "-n --interval", leading=True).operands))
    if program == "ssh":
        after_host = Arguments(rest, _SSH_VALUED, leading=True).operands[1:]
        return _last(words, len(Arguments(after_host, _SSH_VALUED, leading=True).operands))
    if program in ("su", "runuser", "flock", "script", "nix-shell", "pwsh", "powershell", "cmd"):
        for position, text in enumerate(rest):
            if text.lower() in ("-c", "-lc", "-qc", "--command", "--run", "-command", "/c"):
                return words[position + 2 :]
    if program == "git":
        return _script_of_git(words)
    return []


def _script_of_git(words: list[Word]) -> list[Word]:
    rest = Arguments([word.text for word in words[1:]], GIT_VALUED, leading=True).operands
    if rest[:2] in (["submodule", "foreach"], ["bisect", "run"]):
        return _last(words, len(Arguments(rest[2:], leading=True).operands))
    if rest[:1] == ["rebase"]:
        return [Word(script) for script in Arguments(rest, "-x --exec").values("-x", "--exec")]
    return []


def script_file(words: list[str]) -> list[str]:
    """`bin/setup.sh --all`, of `bash -e bin/setup.sh --all`."""
    if program_name(words[0]) not in SHELLS:
        return []
    arguments = Arguments(words[1:], SHELL_VALUED, leading=True)
    return [] if arguments.has("-c", "-s") else arguments.operands


def _last(words: list[Word], count: int) -> list[Word]:
    return words[len(words) - count :]


def spellings(words: list[str]) -> list[list[str]]:
    """As typed, with the program's bare name, and without the options before a subcommand, as in `git -C . push`."""
    program, rest = program_name(words[0]), words[1:]
    found = [words, [words[0].removeprefix("./"), *rest], [program, *rest]]
    if program == "git":
        found.append([program, *Arguments(rest, GIT_VALUED, leading=True).operands])
    else:
        found += _without_options(program, rest)
    return found


def _without_options(program: str, rest: list[str]) -> list[list[str]]:
    """Which options take a value is unknown, so both readings of each are given."""
    found = []
    follows_option = False
    for position, word in enumerate(rest[:MOST_GLOBAL_OPTIONS]):
        if is_option(word):
            follows_option = "=" not in word
            continue
        found.append([program, *rest[position:]])
        if not follows_option:
            if position == 0 and word == "compose":  # it has options of its own before its subcommand
                found += _without_options(f"{program} compose", rest[1:])
            break
        follows_option = False
    return found
