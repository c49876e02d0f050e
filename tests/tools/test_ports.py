"""The mechanism of `--with`, on a tiny port of our own. The real ones are in test_ported.py."""

import secrets
import shutil
import subprocess

import pytest

from chcore_tools.base import paths
from chcore_tools.base.errors import ToolError
from chcore_tools.ports import build, inputs, recipe
from harness import chcore, run

FILES = {
    "port.ini": """\
[port]
needs = LIBRARY
configure = sh configure
build =
    $CC $flags -I../needs/LIBRARY -o main main.c -L ../needs/LIBRARY -ltwice -lm -pthread
    echo made >../root/made
programs = main as tiny

[chcore]
flags = -DSYSTEM="here"

[linux]
flags = -DSYSTEM="there"
""",
    "source/configure": """\
set -e
$CC -o probe probe.c
./probe 'two words' >output 2>errors || status=$?
echo "#define FOUND \\"$(cat output) $(cat errors) $(cat made) $status\\"" >config.h
! $CC -o probe probe.c -lresolv || echo '#define HOST_LIBRARY' >>config.h
""",
    "source/probe.c": """\
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    printf("%s", access("/bin/migrate", F_OK) == 0 ? "guest" : "host");
    fputs(argv[1], stderr);
    fputs("file", fopen("made", "w"));
    return 3;
}""",
    "source/main.c": """\
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include "config.h"
#include "twice.h"
int main(void) {
    printf("%s: %s %d\\n", SYSTEM, FOUND, twice(21));
    if (strcmp(program_invocation_short_name, "tiny") != 0)
        puts(program_invocation_name);
#ifdef __chcore__
#ifdef HOST_LIBRARY
    puts("a library of the host's was linked");
#endif
    if (dlopen("x.so", RTLD_NOW) || !dlerror() || dlerror())
        return ESOCKTNOSUPPORT;
    if (clock_settime(CLOCK_REALTIME, &(struct timespec){0}) != -1 || errno != EPERM)
        return 1;
#endif
}""",
    "files/etc/kept": "the port's\n",
    "files/etc/replaced": "the port's\n",
}
LIBRARY_FILES = {
    "port.ini": "[port]\nbuild =\n    $CC -c twice.c\n    ar rc libtwice.a twice.o\n",
    "source/twice.c": "int twice(int x) { return 2 * x; }",
    "source/twice.h": "int twice(int);",
}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def name():
    """A new one each time, so that nothing has been built under it."""
    name = f"tiny{secrets.token_hex(4)}"
    yield name
    for path in paths.DEPS.glob(f"{name}*"):
        shutil.rmtree(path)
    for path in (*paths.DEPS.glob(f".{name}*"), *paths.DEPS.glob(f"logs/*{name}*")):
        path.unlink()


@pytest.fixture(scope="module")
def port(name, tmp_path_factory):
    top = tmp_path_factory.mktemp("ports") / "a folder"
    fill(top / f"{name}lib", LIBRARY_FILES)
    # As Windows saves it.
    text = "\ufeff" + FILES["port.ini"].replace("LIBRARY", f"{name}lib").replace("\n", "\r\n")
    return fill(top / name, {**FILES, "port.ini": text})


def test_a_port_is_built_with_its_probes_in_the_guest_and_then_only_linked(port, monkeypatch):
    commands = "/bin/tiny && lift tiny && cat /etc/kept /etc/replaced /made"
    result = run(commands, options=["--with", port], add={"/etc/replaced": "mine\n"}).check()
    assert result.lines == [*2 * ["here: guest two words file 3 42"], "the port's", "mine", "made"]

    monkeypatch.setattr(build, "_run_recipe", lambda *_: pytest.fail("it was compiled again"))
    first = build.ensure(recipe.read(port))
    monkeypatch.setattr(inputs, "c_library", lambda: "another")
    second = build.ensure(recipe.read(port))
    assert first != second
    assert (first / "bin/tiny").read_bytes() == (second / "bin/tiny").read_bytes()


def test_the_same_recipe_builds_for_linux_and_again_after_an_edit(port):
    def output():
        root = chcore("port", "--linux", port).check().lines[-1]
        return subprocess.run([f"{root}/bin/tiny"], capture_output=True, text=True).stdout

    assert output() == "there: host two words file 3 42\n"
    fill(port.with_name(f"{port.name}lib"), {"source/twice.c": "int twice(int x) { return 7; }"})
    assert output() == "there: host two words file 3 7\n"


def test_the_stock_ports_come_before_those_that_may_replace_their_files(port):
    found = recipe.find_each([str(port), "busybox", "redis", "busybox"])
    assert [each.name for each in found] == ["busybox", "redis", port.name]


def test_a_changed_header_counts_and_its_comments_do_not(tmp_path):
    def key(text):
        return inputs.headers(fill(tmp_path, {"include/x.h": text}), with_ours=False)

    assert key("#define X 1") == key("/* Why. */\n#define X 1") != key("#define X 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("build = true", "no section headers"),
        ("[port]", "lacks the field 'build'"),
        ("[port]\nbuild = true\nprogram = x", "no field 'program'"),
        ("[port]\nbuild = true\n[bsd]", r"\[bsd\] is none of"),
        ("[port]\nbuild = true\nprograms = x y", "FILE or FILE as NAME"),
        ("[port]\nbuild = true\nneeds = absent", "no port 'absent'"),
        ("[port]\nbuild = true\nneeds = NAME", "needs itself"),
        ("[port]\nbuild = touch x\nprograms = x", "did not link .*/x with"),
        ("[port]\nbuild = $CC x.c", "compiling .* failed: x.c:1.* error: .*the whole log is"),
        ("[port]\nbuild = $CC tool.c; ./a.out", "the host's compiler"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(name, tmp_path, text, message):
    files = {"port.ini": text.replace("NAME", name), "source/x.c": "nonsense"}
    files["source/tool.c"] = "int main(void) { return 0; }"
    with pytest.raises(ToolError, match=message):
        build.ensure(recipe.find(str(fill(tmp_path / name, files))))


def test_each_stock_port_has_a_source_that_the_build_does_without():
    pins = {source.name: source for source in recipe.manifest.read()}
    for path in recipe.STOCK.glob("*/port.ini"):
        assert pins[recipe.read(path.parent).name].on_first_use
