"""Every error memtend raises on purpose."""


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
