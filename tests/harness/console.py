"""The system on a terminal, as `make qemu` gives it."""

import re
from contextlib import ExitStack

import pexpect

from .host import CHCORE, TIMEOUT, run_arguments

# The kernel's log shares the terminal, so lines of it may follow the prompt.
PROMPT = r"\$ (?=(chcore: [^\n]*\n)*$)"
_ECHO = r"(?m)^(?!chcore: )[^\n]*\n"


class Console:
    """A context manager that boots to the shell's prompt. The keywords are those of `run`.

    `terminal` is the pexpect child, for sending keys and expecting anything else.
    """

    def __init__(self, timeout=TIMEOUT, **machine):
        self._machine = {"timeout": timeout, **machine}
        self._cleanup = ExitStack()

    def __enter__(self):
        with ExitStack() as stack:
            arguments = stack.enter_context(run_arguments(**self._machine))
            self.terminal = pexpect.spawn(
                CHCORE[0],
                [*CHCORE[1:], *arguments],
                timeout=self._machine["timeout"],
                encoding="utf-8",
                codec_errors="replace",
            )
            stack.callback(self.terminal.close, force=True)
            self.banner = self.prompt()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def prompt(self):
        """Waits for the prompt, and gives the whole lines before it, less terminal controls."""
        self.terminal.expect(PROMPT)
        text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", self.terminal.before)
        return text[: text.rfind("\n") + 1]

    def command(self, line):
        """Types a line, and gives what it printed."""
        self.terminal.send(line + "\r")
        self.terminal.expect(_ECHO)
        return self.prompt()

    def wait(self):
        """Waits for the tool to end, and gives its status."""
        self.terminal.expect(pexpect.EOF)
        self.terminal.close()
        return self.terminal.exitstatus
