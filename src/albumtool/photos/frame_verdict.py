"""What comparing two pictures found. The numbers are stored in the cache."""

from enum import IntEnum


class Verdict(IntEnum):
    DIFFERENT = 0
    SAME = 1
    FIRST_IS_SOURCE = 2
    SECOND_IS_SOURCE = 3
