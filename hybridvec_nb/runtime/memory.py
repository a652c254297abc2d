"""Returning freed memory to the operating system."""

import ctypes
import platform

import pyarrow as pa


def release_unused_memory() -> None:
    """Release what Arrow's and glibc's allocators keep of freed blocks.

    They keep hundreds of megabytes of small blocks, which a later large array can't reuse.
    """
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
