"""The step that puts the C library together."""

import subprocess

from harness import chcore

FLUSH = """
void walk_streams(void) __attribute__((weak));
void flush(void) { if (walk_streams) walk_streams(); }
"""


def archive(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    member = path.with_suffix(".o")
    subprocess.run(["gcc", "-c", "-xc", "-o", member, "-"], input=source, text=True, check=True)
    subprocess.run(["ar", "rcs", path, member], check=True)


def test_a_weak_reference_to_a_name_that_has_gone_fails_the_build(tmp_path):
    archive(tmp_path / "ours.a", FLUSH)
    archive(tmp_path / "newlib/lib/libm.a", "int pi;")

    archive(tmp_path / "newlib/lib/libc.a", "void walk_streams(void) {}")
    chcore("make-sysroot", "ours.a", "newlib", "before", cwd=tmp_path).check()

    archive(tmp_path / "newlib/lib/libc.a", "void walk_all_streams(void) {}")
    result = chcore("make-sysroot", "ours.a", "newlib", "after", cwd=tmp_path)
    assert result.status == 1
    assert "does not define: walk_streams (in ours.o)" in result.stderr
    assert not (tmp_path / "after").exists()
