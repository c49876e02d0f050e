"""How the tool talks to its user: one line at a time, on standard error."""

import errno
import sys

STATUS_USAGE = 2
STATUS_FILES_LOST = 74  # as in servers/procmgr/power.c
STATUS_TIMEOUT = 124
STATUS_CRASH = 125

_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path",
    errno.EISDIR: "name a file",
    errno.EEXIST: "choose another name",
    errno.EACCES: "check its permissions and its folder's",
    errno.EROFS: "choose a place that can be written",
    errno.ENOSPC: "free some space",
}


class ToolError(Exception):
    """A failure that the user can act on. It is printed as one line, without a traceback."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class UsageError(ToolError):
    """The command line asks for something impossible."""

    def __init__(self, message: str) -> None:
        super().__init__(message, STATUS_USAGE)


def describe(error: OSError, subject: object = None) -> str:
    """The cause and the remedy. The subject is by default the file that the error names."""
    subject = subject or error.filename
    cause = f"{subject}: {error.strerror}" if subject else error.strerror or str(error)
    return f"{cause}; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else cause


def say(message: str) -> None:
    print(f"chcore: {message}", file=sys.stderr, flush=True)
