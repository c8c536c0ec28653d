"""Commands on conversations."""

COMMANDS = ()
