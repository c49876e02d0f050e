"""Builds once before any test runs, so that no test rebuilds under another."""

import os

import pytest

from chcore_tools.base.errors import ToolError
from chcore_tools.setup import builder

pytest.register_assert_rewrite("harness")


def pytest_configure():
    try:
        builder.build(groups=["run", "uefi"])
    except ToolError as error:
        raise pytest.UsageError(str(error)) from None
    os.environ["CHCORE_NO_BUILD"] = "1"


@pytest.fixture
def bochs_ignores_keys(monkeypatch):
    """One of our patches then makes Bochs a CPU that does not enforce keys in ring 0."""
    monkeypatch.setenv("BOCHS_NO_KEYS_IN_RING_0", "1")
