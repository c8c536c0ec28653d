"""The worker's log, on standard error."""

import logging


def start_logging(level: str) -> None:
    """The level is memtend's alone: at theirs, the model clients would log prompts."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s[%(process)d] %(message)s", level=logging.WARNING)
    logging.getLogger("memtend").setLevel(level.upper())
