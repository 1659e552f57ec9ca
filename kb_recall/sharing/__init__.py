"""Git: sharing a KB, merging it, and following the life of a code branch."""
