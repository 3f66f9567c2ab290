"""Failures whose message is written for the user."""


class AlbumtoolError(Exception):
    """The job could not be done. The message names the cause and what to do."""

    status = 1


class UsageError(AlbumtoolError):
    """The arguments are wrong or contradict each other."""

    status = 2


class PhotoError(Exception):
    """One file cannot be used and the album goes on without it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason  # a `FileFault`, where the file could not be opened
