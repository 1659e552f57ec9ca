"""Changing what a KB says: saving, promotion, outcomes, staleness and audit."""
