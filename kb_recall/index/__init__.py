"""The disposable cache of the store: text search, triggers and vectors."""
