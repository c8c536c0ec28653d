"""The chat, and the persona."""

COMMANDS = ()
