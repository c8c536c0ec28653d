"""`memtend mcp`: an agent's memory as MCP tools. Needs the `mcp` extra."""
