"""Machines that `chcore run` has no option for."""

import os
import shlex
import shutil


def add_qemu_flags(monkeypatch, folder, flags):
    """Until the test ends, a script in `folder` stands in for QEMU and adds these flags."""
    script = folder / "qemu-system-x86_64"
    script.write_text(f'#!/bin/sh\nexec {shlex.quote(shutil.which(script.name))} "$@" {flags}\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
