"""`recall doctor`. Any check may fail or hang, so each runs apart from the rest."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json
from kb_recall.doctor import host_checks, store_checks
from kb_recall.doctor.finding import OK, PROBLEM, WARNING, Finding
from kb_recall.errors import RefusedError
from kb_recall.setup.host_files import Changes
from kb_recall.setup.site import all_sites
from kb_recall.store.home import Home
from kb_recall.store.project import all_projects, doubt_about, find_project, registered_around

CHECK_SECONDS = 30
COLOURS = {OK: "green", WARNING: "yellow", PROBLEM: "red"}

Check = Callable[[], Iterable[Finding]]


def run(as_json: Json = False) -> None:
    """Run the installed hooks and server, check the store, and say how to mend what fails."""
    home = Home.from_environment()
    found: list[tuple[str, Finding]] = []
    with terminal.progress() as show:
        for area, check in _checks(home):
            show(f"Checking {area}")
            for finding in _run(check):
                if finding.status == OK or all(finding != earlier for _, earlier in found):  # one cause, told once
                    found.append((area, finding))
    problems = sum(finding.status == PROBLEM for _, finding in found)
    if as_json:
        terminal.print_json({"ok": not problems, "checks": [{"area": area, **each._asdict()} for area, each in found]})
    else:
        for area, finding in found:
            terminal.say(f"{finding.status:<8} ", fg=COLOURS[finding.status], nl=False)
            terminal.say(f"{area}: {finding.message}")
        terminal.say(f"Problems found: {problems}." if problems else "No problems found.", bold=True)
    raise typer.Exit(1 if problems else 0)


def _checks(home: Home) -> Iterator[tuple[str, Check]]:
    yield "recall", partial(host_checks.program, os.environ)
    yield "hooks", partial(host_checks.route, home)
    for check in (store_checks.config, store_checks.disk, store_checks.lock):
        yield "store", partial(check, home)
    try:
        yield from _project_and_host_checks(home)
    except (RefusedError, OSError) as error:
        yield "store", partial(list, [_problem(error)])
    yield "recent faults", partial(store_checks.faults, home)


def _project_and_host_checks(home: Home) -> Iterator[tuple[str, Check]]:
    projects, here = all_projects(home), find_project(home, os.getcwd())
    if not here:
        advice = Finding(WARNING, "This folder is in no registered project. For a KB here, run `recall setup`.")
        if displaced := registered_around(home, os.getcwd()):
            advice = Finding(PROBLEM, doubt_about(displaced))
        yield "project", partial(list, [advice])
    tried = here or next((project for project in projects if os.path.isdir(project.path)), None)
    yield "git", partial(store_checks.git_program, tried.root if tried else os.getcwd())
    for project in projects:
        yield project.name, partial(store_checks.project_store, project)
    sites, is_set_up = all_sites(home, os.environ, projects), Changes(home).is_set_up
    if not any(map(is_set_up, sites)):
        yield "agents", partial(list, [Finding(PROBLEM, "recall is set up in no agent. Run `recall setup`.")])
    for site in sites:
        if is_set_up(site):
            yield site.host.title, partial(host_checks.settings, site)
            yield site.host.title, partial(host_checks.hook, site, tried)
            yield site.host.title, partial(host_checks.server, site)
        elif site.is_found():
            advice = Finding(WARNING, f"It is not set up. To add it, run `recall setup --host {site.name}`.")
            yield site.host.title, partial(list, [advice])


def _problem(error: RefusedError | OSError) -> Finding:
    if isinstance(error, RefusedError):
        return Finding(PROBLEM, str(error))
    return Finding(PROBLEM, f"{error.filename or 'A file'} cannot be used: {error.strerror}. Check its mode and disk.")


def _run(check: Check) -> list[Finding]:
    findings: list[Finding] = []

    def collect() -> None:
        try:
            for finding in check():
                findings.append(finding)
        except (RefusedError, OSError) as error:
            findings.append(_problem(error))
        except Exception as error:
            findings.append(Finding(PROBLEM, f"The check itself failed with {error!r}. Please report that."))

    thread = threading.Thread(target=collect, daemon=True)
    thread.start()
    thread.join(CHECK_SECONDS)
    late = Finding(PROBLEM, f"No answer within {CHECK_SECONDS} seconds. Look for a slow disk or a stuck process.")
    return [*findings, *[late] * thread.is_alive()]
