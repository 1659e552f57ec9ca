"""All of `recall doctor`'s checks. Any of them may fail or hang, so each runs apart from the rest."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from kb_recall.doctor import host_checks, store_checks
from kb_recall.doctor.finding import OK, PROBLEM, WARNING, Finding
from kb_recall.errors import RefusedError
from kb_recall.setup.host_files import HostChanges
from kb_recall.setup.site import all_sites
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import all_projects, doubt_about, find_project, registered_around

CHECK_SECONDS = 30


class Check(NamedTuple):
    area: str
    run: Callable[[], Iterable[Finding]]


def findings(home: Home, show_progress: Callable[[str], object]) -> list[tuple[str, Finding]]:
    """Each with its area. A fault that several checks meet is told once."""
    found = []
    faults = set()
    for check in _checks(home):
        show_progress(f"Checking {check.area}")
        for finding in _run_apart(check):
            if finding not in faults:
                found.append((check.area, finding))
            if finding.status != OK:
                faults.add(finding)
    return found


def _checks(home: Home) -> Iterator[Check]:
    yield Check("recall", partial(host_checks.program, os.environ))
    yield Check("hooks", partial(host_checks.route, home))
    for check in (store_checks.config, store_checks.disk, store_checks.lock):
        yield Check("store", partial(check, home))
    try:
        yield from _project_and_host_checks(home)
    except (RefusedError, OSError) as error:
        yield _already_found("store", _problem(error))
    yield Check("recent faults", partial(store_checks.faults, home))


def _project_and_host_checks(home: Home) -> Iterator[Check]:
    projects = all_projects(home)
    tried = find_project(home, os.getcwd())
    if tried is None:
        yield _already_found("project", _why_no_project(home))
        tried = next((project for project in projects if os.path.isdir(project.path)), None)
    yield Check("git", partial(store_checks.git_program, tried.root if tried else os.getcwd()))
    for project in projects:
        yield Check(project.name, partial(store_checks.project_store, project))
    yield from _host_checks(home, projects, tried)


def _why_no_project(home: Home) -> Finding:
    if displaced := registered_around(home, os.getcwd()):
        return Finding(PROBLEM, doubt_about(displaced))
    return Finding(WARNING, "This folder is in no registered project. For a KB here, run `recall setup`.")


def _host_checks(home: Home, projects: list[Project], tried: Project | None) -> Iterator[Check]:
    sites = all_sites(home, os.environ, projects)
    changes = HostChanges(home)
    if not any(changes.is_set_up(site) for site in sites):
        yield _already_found("agents", Finding(PROBLEM, "recall is set up in no agent. Run `recall setup`."))
    for site in sites:
        if changes.is_set_up(site):
            yield Check(site.host.title, partial(host_checks.settings, site))
            yield Check(site.host.title, partial(host_checks.hook, site, tried))
            yield Check(site.host.title, partial(host_checks.server, site))
        elif site.is_found():
            advice = f"It is not set up. To add it, run `recall setup --host {site.name}`."
            yield _already_found(site.host.title, Finding(WARNING, advice))


def _already_found(area: str, finding: Finding) -> Check:
    return Check(area, lambda: [finding])


def _problem(error: RefusedError | OSError) -> Finding:
    if isinstance(error, RefusedError):
        return Finding(PROBLEM, str(error))
    return Finding(PROBLEM, f"{error.filename or 'A file'} cannot be used: {error.strerror}. Check its mode and disk.")


def _run_apart(check: Check) -> list[Finding]:
    found: list[Finding] = []

    def collect() -> None:
        try:
            for finding in check.run():
                found.append(finding)
        except (RefusedError, OSError) as error:
            found.append(_problem(error))
        except Exception as error:
            found.append(Finding(PROBLEM, f"The check itself failed with {error!r}. Please report that."))

    thread = threading.Thread(target=collect, daemon=True)
    thread.start()
    thread.join(CHECK_SECONDS)
    if thread.is_alive():
        late = f"No answer within {CHECK_SECONDS} seconds. Look for a slow disk or a stuck process."
        return [*found, Finding(PROBLEM, late)]
    return found
