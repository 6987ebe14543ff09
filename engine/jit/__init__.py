"""What kernels are written with: the two decorators, typed records, vectors and 8-wide lanes."""

from .addresses import address_of, array_at, prefetch
from .buffer import Buffer
from .kernel import Entry, entry, inlined_kernel, kernel, prepare
from .records import Array, Float32, Int32, Record, Rows, UInt16, Vec32, dtype_of

__all__ = [
    "Array",
    "Buffer",
    "Entry",
    "Float32",
    "Int32",
    "Record",
    "Rows",
    "UInt16",
    "Vec32",
    "address_of",
    "array_at",
    "dtype_of",
    "entry",
    "inlined_kernel",
    "kernel",
    "prefetch",
    "prepare",
]
