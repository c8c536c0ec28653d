"""Commands on flags."""

COMMANDS = ()
