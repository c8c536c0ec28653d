"""Commands on checks and health."""

COMMANDS = ()
