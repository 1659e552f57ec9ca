"""The MCP tools, without the protocol. The server runs them; the hook reads the same table to see what one will do."""
