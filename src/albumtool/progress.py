"""How long work tells its caller what is going on."""


class Progress:
    """Ignores everything. Subclass it to show progress; calls may come from any thread."""

    def advance(self, task: str, done: int, total: int) -> None:
        """`done` of `total` units of `task` are finished; 0 starts the task."""

    def note(self, message: str) -> None:
        """Something worth knowing that is no fault, such as the reason for a wait."""

    def warn(self, message: str) -> None:
        """Something went wrong, and the job goes on."""


SILENT = Progress()


class OnceEach(Progress):
    """For a step that may be done again, and would repeat its warnings."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.said: dict[str, None] = {}

    def warn(self, message: str) -> None:
        if message not in self.said:
            self.said[message] = None
            self._progress.warn(message)
