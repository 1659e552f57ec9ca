"""Putting our hooks, server and commands into the hosts' settings, checking them, and taking them out."""
