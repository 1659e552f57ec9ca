"""What a CI job's environment says."""

from collections.abc import Mapping

# They travel from the hook to the server in a file, so none may hold a secret.
VARIABLES = ("CI",)


def variables_in(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in VARIABLES if environment.get(name)}
