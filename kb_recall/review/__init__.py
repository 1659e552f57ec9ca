"""What the KB has to say about a branch's changes, for a pull request."""
