"""Fingerprints of anchored code, and what has become of that code since."""
