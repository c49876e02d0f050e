"""The cases of `selftest`, and what it says about them."""

import re

from chcore_tools.base.paths import ROOT

from .host import Result

_TABLE = (ROOT / "apps" / "selftest" / "cases.c").read_text()
NAMES = re.findall(r'^    (?:\{|[A-Z_]+\()"([\w-]+)"', _TABLE, re.M)


def verdicts(result: Result) -> dict[str, tuple[str, str]]:
    """For each case that ran, the word that begins its line, and the account."""
    lines = re.findall(r"^(ok|FAIL|BREACH|UNSAFE) ([\w-]+): (.*)", result.stdout, re.M)
    return {name: (verdict, account) for verdict, name, account in lines}
