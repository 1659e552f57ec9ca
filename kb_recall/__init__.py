"""Memory for coding agents: one markdown knowledge base per feature branch."""
