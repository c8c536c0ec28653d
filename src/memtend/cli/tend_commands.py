"""Commands on other people's stores."""

COMMANDS = ()
