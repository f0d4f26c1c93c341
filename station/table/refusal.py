"""A command that the table turns down. It has changed nothing."""

from station.errors import StationError

BAD, FORBIDDEN, UNKNOWN, UNTIMELY, TOO_LARGE, NOT_STORED = 400, 403, 404, 409, 413, 507


class Refusal(StationError):
    """`status` is the HTTP status that says why."""

    def __init__(self, reason: str, status: int = BAD) -> None:
        super().__init__(reason)
        self.status = status
