"""The recipes of docs/ci.md: linted, and run against a forge on the loopback interface that wants a login."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support.forge import MAY_PUSH, MAY_READ, Forge, login_header
from support.person import GIT_DEFAULTS, Person
from support.team import history_on, on_remote, slow_down, with_code_remote

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/ci.md").read_text("utf-8")
ACTIONS, GITLAB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
(DEVCONTAINER,) = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
LINTERS = os.pathsep.join([str(ROOT / ".agents/lint/bin"), os.environ["PATH"]])
TEAMS_NOTE, AGENTS_NOTE = "Split refunds lose a cent", "Webhooks arrive twice"
# It shows what it was given, and saves a note.
STAND_IN_AGENT = f"recall explain --text\nrecall save '[gotcha] {AGENTS_NOTE}' 2>&1"


def linter(name):
    if found := shutil.which(name, path=LINTERS):
        return found
    return pytest.skip(f"{name} is not installed; .ci/install-linters installs it")


def test_actionlint_passes_the_workflow(ana):
    ana.run(linter("actionlint"), "-shellcheck", linter("shellcheck"), ana.write("agent.yml", ACTIONS))


def test_the_recipes_meet_their_published_schemas(ana):
    ana.run("check-jsonschema", "--builtin-schema", "vendor.github-workflows", ana.write("agent.yml", ACTIONS))
    ana.run("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", ana.write("gitlab-ci.yml", GITLAB))


def test_shellcheck_passes_the_commands_of_the_other_recipes(ana):
    commands = [*yaml.safe_load(GITLAB)["agent"]["script"], *container_commands()]
    ana.run(linter("shellcheck"), "--shell=sh", ana.write("commands.sh", "\n".join(commands)))


def container_commands():
    settings = json.loads(DEVCONTAINER)
    return [settings[step] for step in ("onCreateCommand", "postCreateCommand", "postAttachCommand")]


@pytest.fixture
def forge(ana, tmp_path):
    """It has the code, a pull request from feat/pay, and the team's KB."""
    with Forge(tmp_path) as running:
        running.remote = with_code_remote(ana, tmp_path / "shop.git")
        running.url = f"http://{running.host}/shop.git"
        ana.git("remote", "set-url", "origin", running.url)
        ana.git("config", "http.extraheader", login_header(MAY_PUSH))
        ana.write("src/tax.py", "RATE = 19\n")
        ana.commit()
        ana.git("push", "-q", "origin", "feat/pay")
        ana.save(f"[gotcha] {TEAMS_NOTE}")
        ana.recall("share", "--yes")
        slow_down(ana, running.remote)
        yield running


class Job:
    """A machine with an empty home, on which git knows nobody."""

    def __init__(self, folder, variables):
        self.person = Person(folder)
        self.variables = variables
        shutil.rmtree(self.person.project)
        self.person.write(folder / ".gitconfig", GIT_DEFAULTS)
        self.person.git("init", "-q", self.person.project, cwd=folder)
        for installer in ("apt-get", "pipx", "npm"):
            self.person.write_script(folder / "bin" / installer, "true")
        self.person.write_script(folder / "bin/claude", STAND_IN_AGENT)
        self.person.env["PATH"] = os.pathsep.join([str(folder / "bin"), self.person.env["PATH"]])

    def check_out(self, url, *what):
        self.person.git("remote", "add", "origin", url)
        self.person.git("fetch", "-q", "origin", *what)
        self.person.git("checkout", "-q", "--detach", "origin/feat/pay")

    def run(self, commands):
        """Returns what they printed. The KB's folder is searched for tokens, and then the home is deleted."""
        printed = "".join(self.person.run("sh", "-ec", each, env=self.variables).stdout for each in commands)
        stored = b"".join(path.read_bytes() for path in self.person.store.rglob("*") if path.is_file())
        for secret in (MAY_READ, MAY_PUSH, login_header(MAY_PUSH)):
            assert secret not in printed and secret.encode() not in stored
        shutil.rmtree(self.person.home)
        return printed


ONE_COMMIT = ("--depth=1", "+refs/heads/feat/pay:refs/remotes/origin/feat/pay")


@pytest.mark.parametrize("is_shallow", [False, True], ids=["as written", "the default checkout"])
def test_github_actions(ana, forge, tmp_path, is_shallow):
    workflow = yaml.safe_load(ACTIONS)
    summary = tmp_path / "summary.md"
    about_the_job = {"GITHUB_ACTOR": "octo", "GITHUB_HEAD_REF": "feat/pay", "GITHUB_BASE_REF": "main"}
    runner = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    job = Job(tmp_path / "job", workflow["env"] | about_the_job | runner)
    login = job.person.write(tmp_path / "login", f'[http "http://{forge.host}/"]\nextraheader={login_header(MAY_PUSH)}')
    job.person.git("config", f"includeIf.gitdir:{job.person.project}/.git.path", login)
    commands = [step["run"] for step in workflow["jobs"]["agent"]["steps"] if "run" in step]
    if is_shallow:
        job.check_out(forge.url, *ONE_COMMIT)
        commands.pop()  # the review
    else:
        job.check_out(forge.url)

    assert TEAMS_NOTE in job.run(commands)
    assert AGENTS_NOTE in on_remote(ana, forge.remote, "show", "recall-kb:pay/memories-octo.md")
    if not is_shallow:
        assert TEAMS_NOTE in summary.read_text() and AGENTS_NOTE in summary.read_text()


def gitlab_job(forge, folder):
    recipe = yaml.safe_load(GITLAB)["agent"]
    server = {"CI": "true", "GITLAB_CI": "true", "CI_SERVER_PROTOCOL": "http", "CI_SERVER_FQDN": forge.host}
    request = {"CI_PROJECT_PATH": "shop", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "feat/pay", "GITLAB_USER_LOGIN": "bo"}
    job = Job(folder, recipe["variables"] | server | request | {"RECALL_TOKEN": MAY_PUSH})
    job.check_out(f"http://gitlab-ci-token:{MAY_READ}@{forge.host}/shop.git", *ONE_COMMIT)
    return job, recipe["script"]


def test_gitlab_ci(ana, forge, tmp_path):
    job, commands = gitlab_job(forge, tmp_path / "job")
    assert TEAMS_NOTE in job.run(commands)
    assert AGENTS_NOTE in on_remote(ana, forge.remote, "show", "recall-kb:pay/memories-bo.md")


def test_with_gitlabs_job_token_alone_notes_are_read_and_a_save_says_that_it_was_not_sent(ana, forge, tmp_path):
    job, commands = gitlab_job(forge, tmp_path / "job")
    printed = job.run([command for command in commands if "set-url" not in command])
    assert TEAMS_NOTE in printed
    assert "The push failed" in printed and "does not give your account access" in printed
    assert AGENTS_NOTE not in history_on(ana, forge.remote)


def test_a_devcontainer(ana, forge, tmp_path):
    headless_claude = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
    job = Job(tmp_path / "container", json.loads(DEVCONTAINER)["containerEnv"] | headless_claude)
    job.person.git("config", "--global", "credential.helper", f"!printf 'username=bo\\npassword={MAY_PUSH}\\n' #")
    job.check_out(forge.url)
    job.person.git("switch", "-q", "feat/pay")
    assert TEAMS_NOTE in job.run([*container_commands(), "claude -p Work"])
    assert AGENTS_NOTE in on_remote(ana, forge.remote, "show", "recall-kb:pay/memories-claude-code.md")
