"""What comparing two pictures found. The numbers are stored in the cache."""

from enum import IntEnum


class Verdict(IntEnum):
    DIFFERENT = 0
    ALIKE = 1  # they differ in some fine detail, or one is too poor to tell
    SAME = 2  # and it is not known which is the better
    EQUAL = 3  # in every pixel
    FIRST_IS_SOURCE = 4
    SECOND_IS_SOURCE = 5

    @property
    def is_one_frame(self) -> bool:
        return self >= Verdict.SAME

    @property
    def swapped(self) -> "Verdict":
        """For the two in the other order."""
        sources = Verdict.FIRST_IS_SOURCE, Verdict.SECOND_IS_SOURCE
        return Verdict(sum(sources) - self) if self in sources else self
