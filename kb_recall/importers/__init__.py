"""Readers of other tools' files, one module for each format."""
