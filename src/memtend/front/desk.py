"""What the web UI and the MCP server need beyond the rest."""

from memtend.front.core import Core


class DeskMethods(Core):
    pass
