"""Finding the notes that a query, a prompt, a file or a command calls for."""
