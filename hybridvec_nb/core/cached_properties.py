"""Attributes that are computed on first use: once under threads, and again after unpickling."""

import threading
from functools import cached_property
from typing import Any, Self, overload

_LOCKS_ATTRIBUTE = "_cached_property_locks"


class locked_cached_property[T](cached_property[T]):
    """A `functools.cached_property` whose function runs once when threads read it at the same time.

    Each property of each instance has its own lock, and reading a computed value takes none.
    Locks cannot be pickled, so the class must inherit from `PickleWithoutCaches`.
    """

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> T: ...
    def __get__(self, instance: object, owner: type | None = None) -> Self | T:
        if instance is None:
            return self
        # `dict.setdefault` is atomic, so all threads get the same lock.
        locks = vars(instance).setdefault(_LOCKS_ATTRIBUTE, {})
        with locks.setdefault(self.attrname, threading.RLock()):
            return super().__get__(instance, owner)


class PickleWithoutCaches:
    """Mixin that omits the values and locks of cached properties from pickles and copies."""

    def __getstate__(self) -> dict[str, Any]:
        attributes = vars(self).copy()  # another thread may be adding a cached value
        return {
            name: value
            for name, value in attributes.items()
            if name != _LOCKS_ATTRIBUTE
            and not isinstance(getattr(type(self), name, None), cached_property)
        }
