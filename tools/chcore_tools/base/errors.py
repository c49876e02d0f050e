"""How the tool talks to its user: one line at a time, on standard error."""

import sys

STATUS_USAGE = 2
STATUS_TIMEOUT = 124
STATUS_CRASH = 125


class ToolError(Exception):
    """A failure that the user can act on. It is printed as one line, without a traceback."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class UsageError(ToolError):
    """The command line asks for something impossible."""

    def __init__(self, message: str) -> None:
        super().__init__(message, STATUS_USAGE)


def say(message: str) -> None:
    print(f"chcore: {message}", file=sys.stderr, flush=True)
