"""Changing what a KB says. A `plan_...` function works a change out and writes nothing; `applying.apply` writes it."""
