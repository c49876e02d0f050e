"""Set-up's cache and packages, with stand-ins for apt and pip's index."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from chcore_tools.base import paths
from chcore_tools.base.errors import ToolError
from chcore_tools.setup import apt, bochs, cache, libraries, packages, python_env
from harness import chcore, free_port


@pytest.fixture(autouse=True)
def deps(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "DEPS", tmp_path / "deps")
    return paths.DEPS


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Leaves only the programs that the test writes, and `env`, on the PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(folder))

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return write


def test_a_killed_step_is_redone_from_nothing(deps):
    script = (
        "import os; from chcore_tools.setup import cache\n"
        "cache.entry('x', '1', lambda f: ((f / 'half').touch(), os.kill(os.getpid(), 9)))"
    )
    env = {**os.environ, "CHCORE_DEPS": str(deps), "PYTHONPATH": str(paths.ROOT / "tools")}
    killed = subprocess.run([sys.executable, "-c", script], env=env, timeout=60, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert list(deps.glob("*/half"))

    folder = cache.entry("x", "1", lambda folder: (folder / "whole").touch())
    assert list(deps.glob("*/[hw]*")) == [folder / "whole"]


def test_an_entry_is_made_once_for_each_recipe_however_many_ask():
    made = []

    def make(folder):
        cache.step("waiting", ["sleep", "0.2"], folder)
        made.append(folder)

    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda recipe: cache.entry("x", recipe, make), "1121"))
    assert sorted(made) == sorted(set(folders))
    assert len(made) == 2


def test_a_failed_step_names_its_cause_and_keeps_its_log(deps):
    with pytest.raises(ToolError, match=r"compiling toy failed: x\.c: error: no good .*\.log"):
        cache.step("compiling toy", ["sh", "-c", "echo x.c: error: no good; echo end; exit 2"], "/")
    assert (deps / "logs" / "compiling-toy.log").read_text().endswith("end\n")


@pytest.mark.parametrize("user", [0, 1000])
def test_only_missing_packages_are_installed_with_sudo_if_need_be(
    fake_program, monkeypatch, capfd, user
):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    fake_program("dpkg-query", "echo 'gdb installed'; echo 'ovmf config-files'")
    fake_program("apt-get", 'echo "apt-get $*"')
    fake_program("sudo", 'echo "sudo ran"; exec "$@"')
    packages.ensure(["debug"])
    assert capfd.readouterr().err == ""
    packages.ensure(["debug", "uefi"])
    said = capfd.readouterr().err
    assert said.endswith("--no-install-recommends ovmf\n")
    assert ("sudo ran" in said) == (user != 0)


def test_without_sudo_the_command_to_run_is_given(fake_program, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    fake_program("dpkg-query", "exit 1")
    fake_program("apt-get", "exit 1")
    with pytest.raises(ToolError, match="apt-get install ovmf"):
        packages.ensure(["uefi"])


@pytest.mark.parametrize(
    "install",
    [lambda _: packages.ensure(["uefi"]), lambda folder: apt.fetch_binary("ovmf", folder)],
    ids=["installed", "unpacked"],
)
def test_a_failed_update_is_named_as_the_cause(fake_program, monkeypatch, tmp_path, install):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    fake_program("dpkg-query", "exit 1")
    fake_program(
        "apt-get",
        "case $* in *update) echo 'W: Failed to fetch x  Certificate verification failed' >&2;;\n"
        "*) echo 'E: Unable to locate package ovmf' >&2; exit 100;; esac",
    )
    with pytest.raises(ToolError, match=r"Unable to locate.*Certificate verification failed"):
        install(tmp_path)


def test_an_index_that_pip_cannot_reach_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"https://127.0.0.1:{free_port()}/simple")
    monkeypatch.setenv("PIP_RETRIES", "0")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    (tmp_path / "wanted.txt").write_text("toy==1.0\n")
    with pytest.raises(ToolError, match="Connection refused"):
        python_env.install(sys.executable, tmp_path / "wanted.txt", tmp_path)


def test_without_apt_doctor_names_each_tool_that_is_lacking(tmp_path):
    lacking = {"tclsh", "mformat", "patch"}
    for group in ("compile", "build", "run"):
        for name in (name for names in packages.GROUPS[group].values() for name in names):
            if "/" not in name and name not in lacking:
                (tmp_path / name).symlink_to(shutil.which(name))
    result = chcore("doctor", "--json", env={"PATH": tmp_path})
    missing = [row["detail"] for row in result.json() if row["state"] == "missing"]
    assert (result.status, missing) == (
        1,
        ["`make` needs tclsh, patch, mformat; install your system's tcl, patch, mtools"],
    )


def test_building_bochs_names_a_missing_compiler(tmp_path, monkeypatch):
    (tmp_path / "source").mkdir()
    monkeypatch.setattr(libraries, "tree_of", lambda name: tmp_path / "source")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match=r"g\+\+ is not on the PATH; install the package g\+\+"):
        bochs.ensure()
