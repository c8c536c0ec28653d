"""The web UI and the MCP server."""

COMMANDS = ()
