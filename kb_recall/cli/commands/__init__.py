"""A module for each command. Its function `run` is the command, and that docstring is the help."""
