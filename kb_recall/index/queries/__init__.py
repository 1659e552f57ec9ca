"""Named queries, a file for each subject. An `Index` has one attribute for each, as in `index.notes`."""
