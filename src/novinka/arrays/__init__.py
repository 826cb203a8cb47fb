"""What all derived state is made of: flat arrays that kernels read and checkpoints map from disk."""

from novinka.arrays.column import Array, Column, Columns
from novinka.arrays.kernels import inline, kernel
from novinka.arrays.names import PADDING, Names, packed

__all__ = ["PADDING", "Array", "Column", "Columns", "Names", "inline", "kernel", "packed"]
