"""The registered operations. _operations.pyi describes them to type checkers."""

from ._registry import FUNCTIONS

__all__ = [*FUNCTIONS]  # noqa: PLE0604
globals().update(FUNCTIONS)


class _Methods:
    """The base of `Device`. For type checkers, it has each of the functions as a method."""
