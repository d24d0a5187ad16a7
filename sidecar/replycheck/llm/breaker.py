"""Stop calling an endpoint that is down, and try it again later."""

from time import monotonic

FAILURES_TO_OPEN = 5
REST_SECONDS = 10.0


class Breaker:
    def __init__(self) -> None:
        self._failures = 0  # calls in a row
        self._retry_at = 0.0

    @property
    def is_open(self) -> bool:
        return self._failures >= FAILURES_TO_OPEN

    def admits(self) -> bool:
        """While open, one call goes through after each rest."""
        if not self.is_open:
            return True
        if monotonic() < self._retry_at:
            return False
        self._retry_at = monotonic() + REST_SECONDS
        return True

    def answered(self) -> None:
        self._failures = 0

    def failed(self) -> None:
        self._failures += 1
        self._retry_at = monotonic() + REST_SECONDS
