"""The progress bar that a terminal shows."""

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
)

from albumtool.output.wording import duration


class Bar:
    def __init__(self) -> None:
        self._display = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[pace]}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._display.add_task("", pace="")
        self._display.start()

    def show(self, task: str, done: int, total: int, rate: float) -> None:
        pace = f"{rate:.1f}/s, {duration((total - done) / rate)} left" if rate else ""
        self._display.update(self._task, description=task, completed=done, total=total, pace=pace)

    def stop(self) -> None:
        self._display.stop()
