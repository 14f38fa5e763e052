"""Tables that come out the same to the last bit, whatever threads the caller has given to BLAS."""

import threading
from functools import cache, cached_property
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
_lock = threading.RLock()  # The limit is the whole process's.
_libraries = cache(ThreadpoolController)


class tabulated(cached_property[T]):
    """A cached property that is worked out on one thread. BLAS rounds differently on two."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        with _lock, _libraries().limit(limits=1, user_api="blas"):
            return super().__get__(instance, owner)
