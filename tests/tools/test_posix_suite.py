"""`chcore posix`, on a small suite of our own."""

import os

from harness import chcore

TESTS = {
    "good/1-1": "int shared = 0; int main(void) { return shared; }",
    "good/1-2": "int shared = 1; int main(int n, char **v) { sleep(100); return n != shared; }",
    "bad/1-1": 'int main(void) { puts("the reason"); puts("Test FAILED"); return 1; }',
    "bad/2-1": "int main(void) { return 4; }",
    "bad/3-1": "int main(void) { __builtin_trap(); }",
    "bad/4-1": "int main(void) { for (;;) sleep(1000); }",
    "bad/5-1": "int main(void) { return no_such_function(); }",
    "bad/6-1": "#include <no_such.h>",
    "mq_open/1-1": "left out",
    "good/speculative/1-1": "left out",
}
REPORT = """\
does not compile: 1
  bad/6-1: no_such.h: No such file or directory
failed: 1
  bad/1-1: the reason
needs a function that is missing: 1
  bad/5-1: no_such_function
needs an option that is absent: 1
  bad/2-1:
ran out of time: 1
  bad/4-1:
was ended by a signal: 1
"""


def test_each_kind_of_failure_is_told_apart_and_counts_against_the_rate(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "posixtest.h").touch()
    for name, text in TESTS.items():
        source = tmp_path / "conformance" / "interfaces" / f"{name}.c"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"#include <stdio.h>\n#include <unistd.h>\n{text}\n")
    env = {**os.environ, "CHCORE_POSIXTESTSUITE_SOURCE": str(tmp_path)}

    result = chcore("posix", env=env)
    assert result.stdout.startswith(REPORT)
    assert result.stdout.endswith("2 of 8 pass: 25.0%\n")
    assert result.status == 1 and "fewer than 85%" in result.stderr
    assert chcore("posix", "mq_open", env=env).status == 2
