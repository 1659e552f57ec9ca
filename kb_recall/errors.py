"""The one expected failure."""


class RefusedError(Exception):
    """A request that was not carried out. The message says what is wrong and what to do next."""
