"""What a CI job's environment says."""

from collections.abc import Mapping

from kb_recall.store import ci_branch, unattended

# They travel from the hook to the server in a file, so none may hold a secret.
VARIABLES = ("CI", *unattended.ACTORS, *ci_branch.VARIABLES)
_WANTED = frozenset(VARIABLES)


def variables_in(environment: Mapping[str, str]) -> dict[str, str]:
    variables = {name: environment[name] for name in environment if name in _WANTED and environment[name]}
    if agent := unattended.agent_in(environment):
        variables[unattended.AGENT] = agent
    return variables
