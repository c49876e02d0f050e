"""Set-up, on small local stand-ins for the libraries and for apt. Nothing here uses the network."""

import os
import shutil
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from chcore_tools.base import paths
from chcore_tools.base.errors import ToolError
from chcore_tools.setup import apt_source, cache, libraries, packages

LIBRARY = libraries.Library("toy", "toy", "src/toy.c")


@pytest.fixture(autouse=True)
def deps(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "DEPS", tmp_path / "deps")
    return paths.DEPS


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "toy-1.0" / "src").mkdir(parents=True)
    (tmp_path / "toy-1.0" / "src" / "toy.c").write_text("int toy;")
    return tmp_path / "toy-1.0"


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


def test_a_local_folder_or_tarball_replaces_the_download(tree, tmp_path, monkeypatch):
    monkeypatch.setenv("CHCORE_TOY_SOURCE", str(tree))
    assert libraries.source(LIBRARY) == tree

    with tarfile.open(tmp_path / "toy.tar.gz", "w:gz") as tarball:
        tarball.add(tree, tree.name)
    monkeypatch.setenv("CHCORE_TOY_SOURCE", tarball.name)
    assert (libraries.source(LIBRARY) / "src" / "toy.c").read_text() == "int toy;"


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("src", "has no src/toy.c"), ("src/toy.c", "tar failed")],
)
def test_a_wrong_local_source_is_refused(tree, monkeypatch, name, message):
    monkeypatch.setenv("CHCORE_TOY_SOURCE", str(tree / name))
    with pytest.raises(ToolError, match=message):
        libraries.source(LIBRARY)


def test_a_failed_download_says_why_and_what_else_to_do(fake_program):
    fake_program("apt-get", "echo 'E: the mirror is down'; exit 100")
    with pytest.raises(ToolError, match=r"the mirror is down.*CHCORE_TOY_SOURCE"):
        libraries.source(LIBRARY)


def test_sources_are_derived_from_the_distributions_entries_only():
    lines = "deb [arch=amd64] file:/a noble-security main # x\n# deb file:/b noble main\n"
    assert apt_source.one_line_sources(lines + "deb file:/c vendor main\n", "noble") == (
        "deb-src [arch=amd64] file:/a noble-security main \n"
    )
    ours = "URIs: file:/a\nSuites: noble noble-updates"
    stanzas = f"Types: deb\n{ours}\n\nTypes: deb\nURIs: file:/c\nSuites: vendor\n"
    assert apt_source.deb822_sources(stanzas, "noble") == f"Types: deb-src\n{ours}\n\n"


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
    with pytest.raises(ToolError, match="apt-get install ovmf"):
        packages.ensure(["uefi"])
