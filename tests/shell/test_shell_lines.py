"""Seeded lines, made of a command in nested settings, are run by real bash. What bash does must have been foreseen."""

import os
import random
import shlex
import shutil
import subprocess

import pytest

from kb_recall import shell
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import MatchKind
from kb_recall.search.guard_triggers import may_match
from kb_recall.shell.glance import Glance

ACTIONS = [
    *("wipe all", "'wipe' \"all\"", "wipe \\\n all", "\\wipe all", "A=1 wipe all", "W=wipe; $W all", "wipe >log all"),
    *("env -u X wipe all", "timeout 9 wipe all", "echo all | xargs wipe all", "A=al; wipe ${A}l", "wipe {all,x}"),
    *("rm src/pay.py", "rm -r src", "cd src; rm pay.py", "rm s*/p*", ": >src/pay.py", "mv src/pay.{py,old}"),
    *(
        "sed -i s/a/b/ ./src/../src/pay.py",
        "D=src; F=pay; rm $D/$F.py",
        "find . -name '*.py' -delete",
        "rm -r $PWD/src",
    ),
    *("echo b | tee src/pay.py", "cp /dev/null 'src'/pay.py", "ls src/* | xargs rm", "cd src && rm -r ../src/"),
]
SETTINGS = [
    *("{0}", "({0})", "{{ {0}; }}", "true && {0}", "false || {0}", "# it's\n{0}", "{0} # it's", "echo $( {0})"),
    *('echo "$({0})"', "x=$({0})", "cat <({0})", "if true; then {0}; fi", "for i in 1; do {0}; done", "{0} 2>&1 | cat"),
    *(
        "f{2}() {{ {0}; }}; f{2}",
        "case a in a) {0};; esac",
        "bash -c {1}",
        "eval {1}",
        "echo {1} | bash",
        "bash <<< {1}",
    ),
    *("bash <<'E{2}'\n{0}\nE{2}\ntrue", "cat <<'E{2}' | bash\n{0}\nE{2}\ntrue", "cat <<E{2}\nit's\nE{2}\n{0}"),
    *("echo {1} > s{2}.sh; bash s{2}.sh", "cat > s{2} <<'E{2}'\n{0}\nE{2}\n. ./s{2}", "source <(echo {1})"),
    *("(cd /); {0}", "while true; do {0}; break; done", 'c={1}; eval "$c"', "echo é; {0}", "echo {1} | (bash)"),
    *('bash -c "$(echo {1})"', "echo {1} | tee log | bash", "[[ -n $({0}) ]]", "export y=$( {0})", "trap {1} EXIT"),
    *("echo {1} | sort -s -k9 | cat > t{2}; bash t{2}", "T{2}=$(mktemp -p .); echo {1} > $T{2}; bash $T{2}"),
    "cd missing 2>/dev/null; {0}",
]
COMMAND = Trigger(0, MatchKind.COMMAND, "wipe all", "^wipe all", "")
FILE = Trigger(0, MatchKind.FILE, "src/pay.py", "", "")


def made_up_line(chance):
    line = chance.choice(ACTIONS)
    for depth in range(chance.randint(1, 3)):
        line = chance.choice(SETTINGS).format(line, shlex.quote(line), depth)
    return line


def covers(place, path):
    return place.path == str(path) or (place.is_whole and path.is_relative_to(place.path))


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
def test_whatever_bash_runs_or_changes_was_foreseen(tmp_path):
    project, ran = tmp_path / "project", tmp_path / "ran"
    guarded = project / "src/pay.py"
    (tmp_path / "wipe").write_text(f"#!/bin/sh\n: > '{ran}'\n")
    (tmp_path / "wipe").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
    chance, acted, missed = random.Random(7), 0, []
    for _ in range(300):
        line = made_up_line(chance)
        guarded.parent.mkdir(parents=True, exist_ok=True)
        guarded.write_text("a\n")
        ran.unlink(missing_ok=True)
        glance, effects = Glance(line), shell.read(line, str(project))
        subprocess.run(["bash", "-c", line], cwd=project, env=environment, input=b"", capture_output=True, timeout=20)
        if ran.exists():
            trigger, is_foreseen = COMMAND, any(each.startswith("wipe all") for each in effects.spellings)
        elif not guarded.exists() or guarded.read_text() != "a\n":
            trigger, is_foreseen = FILE, any(covers(place, guarded) for place in effects.written)
        else:
            continue
        acted += 1
        if not (is_foreseen and may_match(trigger, glance, str(project))):
            missed.append(line)
    assert missed == []
    assert acted > 250


def test_no_text_breaks_the_reader(tmp_path):
    chance = random.Random(7)
    parts = [*"'\"`$(){}[]<>|&;#\\\n=*~é\0\ud800 ", " ", " ", "<<E\n", "\nE\n", "$(", "&&", "<<<", " -c ", " -- ", "a"]
    parts += [
        f" {word} " for word in ("rm", "cp", "git", "cd", "bash", "for", "in", "do", "done", "sudo", "echo", "-m")
    ]
    parts += [f" {word} " for word in ("find", "-exec", "xargs", "sed", "-i", "ssh", "patch", "eval", "docker", "exec")]
    for _ in range(1500):
        line = "".join(chance.choices(parts, k=chance.randint(1, 14)))
        assert all(os.path.isabs(place.path) for place in shell.read(line, str(tmp_path)).written), line
