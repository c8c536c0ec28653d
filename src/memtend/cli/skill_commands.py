"""Commands on tools and skills."""

COMMANDS = ()
