"""The index of past conversations and commit messages. It has a file of its own, which no hook opens."""
