"""What all derived state is made of: flat arrays that kernels read and checkpoints map from disk."""

from novinka.arrays.column import Array, Column, Columns
from novinka.arrays.kernels import inline, kernel
from novinka.arrays.memo import Memo
from novinka.arrays.names import PADDING, Names, packed
from novinka.arrays.peaks import Peaks
from novinka.arrays.scratch import SLOTS, Scratch, among
from novinka.arrays.threads import Threads

__all__ = [
    "PADDING",
    "SLOTS",
    "Array",
    "Column",
    "Columns",
    "Memo",
    "Names",
    "Peaks",
    "Scratch",
    "Threads",
    "among",
    "inline",
    "kernel",
    "packed",
]
