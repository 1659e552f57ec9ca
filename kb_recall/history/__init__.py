"""Past conversations and commit messages: finding them, indexing them and searching them."""
