"""A live picture with a measurement under it."""

from collections.abc import Callable
from typing import Any

from rtedu.widgets.live_view import Live


class Measured(Live):
    """Shows the sentence that `measure()` gives, above the count of samples."""

    def __init__(self, measure: Callable[[], str], *arguments: Any, **options: Any) -> None:
        self._measure = measure
        super().__init__(*arguments, **options)

    def _status(self) -> str:
        return f"{self._measure()}\n{super()._status()}"
