"""Commands on entities."""

COMMANDS = ()
