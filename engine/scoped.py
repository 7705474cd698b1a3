"""Setting a context variable for the length of a block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def scoped(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Tasks that the block starts keep the value."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
