"""Every error memtend raises on purpose."""

import traceback


class MemtendError(Exception):
    """The base of all of them."""


class InputError(MemtendError, ValueError):
    """The caller passed something unusable. Nothing was changed."""


class NotFoundError(InputError, LookupError):
    """No such note, plan, run or change."""


class ModelError(MemtendError):
    """A model could not be fetched, loaded or run."""


class StoreError(MemtendError):
    """The database could not be opened, read or written."""


class LeaseLostError(StoreError):
    """Another process took over this cycle, so it may no longer commit."""


def without_message(error: BaseException) -> str:
    """For a log: its kind and where it arose. The message may quote a note."""
    frames = traceback.extract_tb(error.__traceback__)[::-1]
    return ", in ".join(
        [type(error).__name__, *(f"{frame.name} ({frame.filename}:{frame.lineno})" for frame in frames)]
    )
