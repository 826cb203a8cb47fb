from novinka.arrays import Scratch

__all__ = ["Scratch"]
