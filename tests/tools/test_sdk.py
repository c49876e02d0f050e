"""The SDK, used as a stranger would: in a path with spaces, and not as root."""

import ast
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from chcore_tools.base import paths
from chcore_tools.setup import linux
from harness import ROOT, Result, chcore, free_port

PORTED = {
    "main.c": """
        #include <math.h>
        #include <stdio.h>
        int twice(int);
        int main(int argc, char **argv) {
        #if HAVE_STRLCPY && !HAVE_INOTIFY_INIT && !HAVE_SYS_INOTIFY_H
            printf("%d %d\\n", twice(SIZEOF_LONG), (int)sqrt(48 + argc));
        #endif
        }""",
    "twice.c": "int twice(int x) { return 2 * x; }",
    "configure.ac": """
        AC_INIT([ported], [1])
        AC_PROG_CC
        AC_CHECK_FUNCS([strlcpy inotify_init])
        AC_CHECK_HEADERS([sys/inotify.h], [], [], [/**/])
        AC_SEARCH_LIBS([sqrt], [m])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT""",
    "Makefile.in": "by-autoconf:\n\t@CC@ @DEFS@ -DSIZEOF_LONG=8 -o $@ main.c twice.c @LIBS@",
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(ported C)
        include(CheckFunctionExists)
        check_function_exists(strlcpy HAVE_STRLCPY)
        check_function_exists(inotify_init HAVE_INOTIFY_INIT)
        find_path(INOTIFY sys/inotify.h)
        add_library(twice twice.c)
        add_executable(by-cmake main.c)
        target_link_libraries(by-cmake twice m)
        target_compile_definitions(by-cmake PRIVATE SIZEOF_LONG=${CMAKE_SIZEOF_VOID_P}
            HAVE_STRLCPY=$<BOOL:${HAVE_STRLCPY}> HAVE_INOTIFY_INIT=$<BOOL:${HAVE_INOTIFY_INIT}>
            HAVE_SYS_INOTIFY_H=$<BOOL:${INOTIFY}>)""",
}


class Stranger:
    """A user with an empty home and the SDK on the PATH."""

    def __init__(self, top):
        self.prefix, self.home = top / "an sdk" / "chcore-sdk", top / "a home"
        self.identity = {}
        self.home.mkdir()
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.home, nobody.pw_uid, nobody.pw_gid)

    def shell(self, script, **env):
        path = f"{self.prefix}/bin:/usr/bin:/bin"
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            shell = subprocess.Popen(
                ["sh", "-e", "-c", script],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                cwd=self.home,
                env={"PATH": path, "HOME": str(self.home), **env},
                start_new_session=True,
                **self.identity,
            )
            try:
                status = shell.wait(900)
            finally:  # a script that fails may leave a machine waiting for gdb
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
            out.seek(0)
            errors.seek(0)
            return Result(status, out.read().decode(), errors.read().decode())


@contextmanager
def open_folder():
    """A temporary folder that a stranger may enter, as pytest's own is not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def stranger():
    with open_folder() as top:
        mask = os.umask(0o077)
        try:
            chcore("package", "-o", top / "sdk.tar.gz", timeout=600).check()
        finally:
            os.umask(mask)
        (top / "an sdk").mkdir()
        subprocess.run(["tar", "-xpf", top / "sdk.tar.gz", "-C", top / "an sdk"], check=True)
        yield Stranger(top)


def writing(name, text):
    return f"cat > {name} <<'END_OF_FILE'\n{text}\nEND_OF_FILE\n"


def pattern_of(shown):
    """`...` is any lines. In a row of `gates`, spacing varies and so does any number but 0."""
    pieces = []
    for line in shown.splitlines():
        piece = re.escape(line)
        if "kernel)" in line:
            piece = re.sub(r"(\\ )+", " +", re.sub(r"[1-9]\d*", "[1-9][0-9]*", piece))
        pieces.append(r"(.*\n)*" if line == "..." else piece + "\n")
    return "".join(pieces)


@pytest.mark.soak
def test_a_comparison_with_linux(stranger):
    script = "mkdir -p .cache/chcore\n"
    peer = linux.ensure()
    for entry in (peer.kernel.parent, peer.busybox.parent):  # so that they are not fetched again
        shutil.copytree(entry, stranger.home.with_name(entry.name))
        script += f"ln -s '{stranger.home.with_name(entry.name)}' .cache/chcore/\n"
    script += writing("'my five.c'", "int main() { return 5; }")
    script += """chcore compare 'my five.c' --only kernel,linux -c '"my five" || echo $?'"""
    done = stranger.shell(script).check()
    assert [line.split()[0] for line in done.lines[2:]] == ["kernel", "linux"]
    assert done.stderr.count("\n5\n") == 1


@pytest.mark.soak
def test_a_port_of_ones_own(stranger):
    script = "mkdir -p hello/source\n" + writing("hello/source/h.c", "int main() { return 5; }")
    recipe = "[port]\nconfigure = $CC h.c; ./a.out || echo $? >n\nprograms = a.out as hello\n"
    script += writing("hello/port.ini", recipe + "build = grep 5 n; $CC h.c")
    assert stranger.shell(script + "chcore run --with ./hello -c hello").status == 5
    assert "the ports are busybox, " in stranger.shell("chcore port absent").stderr


def follow_the_tutorial(stranger):
    page = (stranger.prefix / "share" / "chcore" / "docs" / "writing-a-server.md").read_text()
    script, expected = "", []
    for kind, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "text":
            script += "echo @@\n"
            expected.append(text)
        else:
            script += writing(text.split()[1], text) if kind == "c" else text
    result = stranger.shell(script, GDB_PORT=str(free_port())).check()
    printed = result.stdout.split("@@\n")[:-1]
    assert len(printed) == len(expected) == 6
    for output, shown in zip(printed, expected):
        assert re.fullmatch(pattern_of(shown), output), f"{shown}\n{result}"
    assert "warning:" not in result.stderr


def test_the_tutorial(stranger):
    follow_the_tutorial(stranger)


@pytest.mark.soak
def test_the_tutorial_after_a_clone_and_make_install():
    """The clone is of the last commit. It builds from nothing but the third-party cache."""
    env = {**os.environ, "CHCORE_DEPS": str(paths.DEPS)}
    for name in ("CHCORE_BUILD", "CHCORE_NO_BUILD"):
        env.pop(name, None)
    with open_folder() as top:
        stranger, clone = Stranger(top), top / "chcore"
        subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True, timeout=120)
        install = ["make", "install", f"PREFIX={stranger.prefix}"]
        subprocess.run(install, cwd=clone, env=env, check=True, timeout=3600)
        shutil.rmtree(clone)
        stranger.shell("chcore doctor").check()
        follow_the_tutorial(stranger)


def test_the_demo_prints_what_the_readme_shows(stranger):
    shown = re.search(r"(?s)Part of its output:\s*```\n(.*?)```", (ROOT / "README.md").read_text())
    printed = stranger.shell("chcore run --timeout 600 -c demo").check().stdout
    lines = set(re.sub(r"\d+", "N", printed).splitlines())
    assert set(re.sub(r"\d+", "N", shown[1]).splitlines()) - lines == {"..."}


def test_autoconf_and_cmake_projects_cross_build(stranger):
    script = "mkdir ported; cd ported\n"
    script += "".join(writing(name, re.sub(r"(?m)^ +", "", text)) for name, text in PORTED.items())
    script += """
        (autoconf && ./configure --host=x86_64-elf CC=chcore-cc && make) >&2
        cmake -B out -DCMAKE_TOOLCHAIN_FILE="$(chcore cc --toolchain-file)" >&2
        cmake --build out >&2
        chcore run --add by-autoconf:/bin/ --add out/by-cmake:/bin/ -c 'by-autoconf; lift by-cmake'
    """
    assert stranger.shell(script).check().lines == ["16 7", "16 7"]


def test_nothing_leads_back_to_the_checkout(stranger):
    """Debugging information aside, since gdb maps that."""
    for path in stranger.prefix.rglob("*"):
        assert stranger.prefix in path.resolve().parents
    listing = stranger.shell("echo 'int main(){}' | chcore cc -v -Wl,-t -x c - 2>&1").check().stdout
    assert f"{stranger.prefix}/lib/chcore/build/sysroot/lib/libnewlib.a" in listing
    assert not any(f"{folder}/" in listing for folder in (ROOT, paths.BUILD, paths.DEPS))


def test_gdb_finds_the_sources_in_the_sdk(stranger):
    """That takes no machine, so gdb is given a port of ours on which nothing listens."""
    script = """
        echo 'set tcp auto-retry off' > .gdbinit
        chcore gdb --gdb-port $PORT -batch -ex 'list sys_nop' -ex 'info source'
        rm .gdbinit"""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = stranger.shell(script, PORT=str(closed.getsockname()[1]))
    assert f"Located in {stranger.prefix}/lib/chcore/kernel/" in result.stdout, result
    assert "no machine answered" in result.stderr
    assert "Traceback" not in result.stderr


def test_licences_come_along(stranger):
    folder = stranger.prefix / "lib" / "chcore" / "licences"
    named = re.findall(r"^(\w+)  ", (folder / "README").read_text(), re.MULTILINE)
    assert sorted(named) == sorted(path.name for path in folder.iterdir() if path.is_dir())
    assert "Swedish Institute" in (folder / "lwip" / "COPYING").read_text()


def test_only_stock_programs_come_along(stranger):
    build = stranger.prefix / "lib" / "chcore" / "build"
    stock = re.findall(r"^\S*/(\S+)\t", (build / "image-files.txt").read_text(), re.MULTILINE)
    links = list((build / "symbols").iterdir())
    assert {link.name for link in links} - set(stock) == {"procmgr"}
    assert {link.resolve() for link in links} == set((build / "programs").iterdir())


def test_the_sdks_python_code_suits_the_oldest_python_that_it_names(stranger):
    sources = list((stranger.prefix / "lib").rglob("*.py"))
    assert any("elftools" in source.parts for source in sources)
    for source in sources:
        ast.parse(source.read_bytes(), source, feature_version=(3, 9))


def test_doctor_in_the_sdk(stranger):
    findings = {row["check"]: row for row in stranger.shell("chcore doctor --json").check().json()}
    assert {"pku", "kvm", "accel", "compile", "run", "image"} <= set(findings)
    assert "build" not in findings


def test_what_needs_a_checkout_says_so(stranger):
    result = stranger.shell("chcore build")
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert "in a checkout" in result.stderr


def test_doctor_names_a_missing_tool_with_its_package(tmp_path):
    result = chcore("doctor", env={"PATH": tmp_path})
    assert result.status == 1
    assert re.search(r"missing +run .*install.* qemu-system-x86", result.stdout)


def test_make_install_replaces_an_older_sdk(tmp_path):
    old = tmp_path / "it's here" / "lib" / "chcore"
    old.mkdir(parents=True)
    for name in (paths.SDK_MARK.name, "stale"):
        (old / name).touch()
    make = ["make", "-s", "-C", ROOT, "install", f"DESTDIR={tmp_path}", "PREFIX=/it's here"]
    subprocess.run(make, check=True, timeout=600)
    assert not (old / "stale").exists()
    assert [path.name for path in old.parent.iterdir()] == ["chcore"]
    subprocess.run([tmp_path / "it's here" / "bin" / "chcore", "size"], check=True)
    shutil.rmtree(old)


@pytest.mark.parametrize("name", ["bin/chcore", "lib/chcore/notes", "lib"])
def test_install_destroys_nothing(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    result = chcore("install", tmp_path)
    assert (result.status, result.stderr.count("\n")) == (1, 1)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("name", ["9lives", "a b", "x" * 25, "httpd", "ps", "cd", "taken"])
def test_new_refuses(tmp_path, name):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "Makefile").write_text("mine")
    result = chcore("new", name, cwd=tmp_path)
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["mine"]


def test_new_with_a_hyphen_from_a_checkout(tmp_path):
    chcore("new", "my-store", cwd=tmp_path).check()
    subprocess.run(["make", "-s", "-C", tmp_path / "my-store", "CFLAGS=-Werror"], check=True)
    built = sorted(path.name for path in (tmp_path / "my-store" / "bin").iterdir())
    assert built == ["my-store", "my-store-client"]
