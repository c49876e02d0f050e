"""Programs that choose their own names, bring their own allocator, or overrun their stacks."""

import subprocess

import pytest

from chcore_tools.base import paths, target
from harness import chcore, compile_program, run_each

ALLOCATOR = {"malloc", "calloc", "realloc", "aligned_alloc", "free"}

BUSY = r"""
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *worker(void *text) { return (void *)(long)strtod(text, NULL); }

int main(int argc, char **argv)
{
    char date[32], line[32] = "";
    time_t when = 86400;
    pthread_t thread;
    void *number;

    signal(SIGUSR1, SIG_IGN), raise(SIGUSR1);
    setenv("N", "1", 1);
    pthread_create(&thread, NULL, worker, "4.2e1"), pthread_join(thread, &number);
    strftime(date, sizeof(date), "%F", localtime(&when));
    FILE *file = tmpfile();
    fprintf(file, "%.3f", tgamma(argc + 0.5)), rewind(file), fgets(line, sizeof(line), file);
    fclose(file);
    printf("%ld %s %s %d %s\n", (long)number, date, line, system("exit 0"), getenv("N"));
}
"""
BUSY_SAYS = ["42 1970-01-02 0.886 0 1"]

OWN_ALLOCATOR = r"""
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(4096) char arena[1 << 20];
static size_t used;

static int is_ours(void *block) { return (size_t)((char *)block - arena) < sizeof(arena); }
void *aligned_alloc(size_t alignment, size_t size)
{
    size_t start = (used + alignment - 1) & -alignment;
    used = start + size;
    return arena + start;
}
void *malloc(size_t size) { return aligned_alloc(16, size); }
void *calloc(size_t count, size_t each) { return malloc(count * each); }
void *realloc(void *old, size_t size) { return memmove(malloc(size), old ? old : arena, size); }
void free(void *block) { if (block && !is_ours(block)) abort(); }

int main(void)
{
    char *text;
    void *aligned;
    FILE *file = fopen("/etc/system.conf", "r");

    if (asprintf(&text, "%2000d", 1) < 0 || posix_memalign(&aligned, 64, 1) || getc(file) < 0)
        return 1;
    fclose(file);
    printf("%d%d%d\n", is_ours(strdup("a")), is_ours(text), is_ours(aligned));
}
"""

# Each frame would end in the stack of the thread with the next lower index.
DEEP = r"""
#include <alloca.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <chcore/service.h>

#define LEAP (AREA_BYTES + 65536)
static volatile size_t leap = LEAP;
static _Alignas(2 << 20) char aligned[1];

__attribute__((noipa)) static void touch(char *byte) { *byte = 1; }
__attribute__((noipa)) static void frame(void) { char bytes[LEAP]; touch(bytes); }
__attribute__((noipa)) static void array(void) { char bytes[leap]; touch(bytes); }
__attribute__((noipa)) static void allocated(void) { touch(alloca(leap)); }

static void *overrun(void *way)
{
    (!strcmp(way, "array") ? array : !strcmp(way, "alloca") ? allocated : frame)();
    return NULL;
}

static long handler(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    return (long)overrun("frame");
}

static void *call(void *unused)
{
    ipc_struct_t server;

    if (service_connect(&server, "deep", 0) == 0)
        puts(ipc_call_words(&server, 0, 0, 0, 0) == -EOWNERDEAD ? "died" : "went on");
    return NULL;
}

int main(int argc, char **argv)
{
    char *volatile address = aligned;
    pthread_t thread;

    if (!strcmp(argv[1], "aligned"))
        return (size_t)address % (2 << 20) != 0;
    if (!strcmp(argv[1], "library"))
        return fputs(argv[argc], stdout);
    if (!strcmp(argv[1], "serve") && service_register("deep", handler, 0, NULL) == 0)
        pthread_exit(NULL);
    pthread_create(&thread, NULL, strcmp(argv[1], "call") ? overrun : call, argv[1]);
    return pthread_join(thread, NULL);
}
"""
OVERRUNS = [f"{lift}deep {way}" for way in ("frame", "array", "alloca") for lift in ("", "lift ")]
STATUS_FAULT = 139


def symbols(*arguments):
    command = ["nm", "--quiet", "--extern-only", "--portability", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {line.split()[0] for line in lines if not line.endswith(":")}


def library_symbols():
    return symbols(*(path for path in paths.LIBC.parent.glob("*.a") if path != paths.LIBC))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toolchain")
    busy = compile_program(folder, "busy.o", BUSY, "-O2", "-c")
    names = {name.removeprefix(target.LIBC_PREFIX) for name in library_symbols()}
    left = sorted({n for n in names if not n.startswith("_")} - ALLOCATOR - symbols(busy))
    assert {"heap_free", "write", "environ", "strlen"} <= set(left)

    data = "".join(f"const char {name} = 1;\n" for name in left)
    functions = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in left)
    programs = [
        compile_program(folder, "as-data", data, "-fno-builtin", busy),
        compile_program(folder, "as-functions", functions, "-fno-builtin", "-w", busy),
        compile_program(folder, "own-allocator", OWN_ALLOCATOR, "-O2", "-fno-builtin"),
        compile_program(folder, "deep", DEEP, "-O2"),
    ]
    commands = ["as-data", "lift as-functions", "own-allocator", "deep aligned", "deep library"]
    commands += [*OVERRUNS, "deep serve & deep call", "lift deep serve & lift deep call"]
    add = {f"/bin/{program.name}": program for program in programs}
    return run_each({command: command for command in commands}, add=add)


def test_the_library_has_no_symbol_that_is_left_to_programs():
    assert {name for name in library_symbols() if not name.startswith("_")} == ALLOCATOR | {"main"}


@pytest.mark.parametrize("command", ["as-data", "lift as-functions"])
def test_a_program_may_define_every_name_that_it_does_not_take_from_the_library(results, command):
    assert results[command].check().lines == BUSY_SAYS


def test_a_private_name_of_the_library_cannot_be_linked(tmp_path):
    (tmp_path / "x.c").write_text("int heap_free(void); int main(void) { return heap_free(); }")
    assert "undefined reference to `heap_free'" in chcore("cc", "x.c", cwd=tmp_path).stderr


def test_the_library_uses_a_programs_own_allocator(results):
    assert results["own-allocator"].check().lines == ["111"]


def test_a_backtrace_has_the_names_of_the_librarys_source(results):
    assert "(strlen+0x" in results["deep library"].stderr
    assert target.LIBC_PREFIX not in results["deep library"].stderr


def test_the_greatest_alignment_that_is_accepted_is_kept(results):
    results["deep aligned"].check()


@pytest.mark.parametrize("command", OVERRUNS)
def test_a_large_frame_cannot_leap_the_guard(results, command):
    assert results[command].status == STATUS_FAULT


@pytest.mark.parametrize("command", ["deep serve & deep call", "lift deep serve & lift deep call"])
def test_nor_can_a_handlers(results, command):
    assert "died" in results[command].lines
