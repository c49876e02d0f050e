"""The manual agrees with the product."""

import re
import shlex
from pathlib import Path

import pytest

from chcore_tools.binaries import elf
from chcore_tools.cli import COMMANDS
from chcore_tools.commands import size
from harness import BUILD, ROOT, chcore

PAGES = sorted((ROOT / "docs").glob("*.md"))


def table_of_the_kernel():
    text = (ROOT / "kernel" / "uapi" / "syscall_table.h").read_text()
    entries = re.findall(r"SYSCALL\(([^)]*)\)", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL))
    for number, entry in enumerate(entries):
        name, *words = (" ".join(word.split()) for word in entry.split(","))
        parameters = ", ".join(map(" ".join, zip(words[::2], words[1::2]))).replace("* ", "*")
        yield number, f"{name}({parameters})"


def test_each_system_call_is_documented_as_it_is():
    page = (ROOT / "docs" / "syscalls.md").read_text()
    rows = re.findall(r"^\| (\d+) \| `(.*?)` \|[^|]*\| \S", page, re.MULTILINE)
    assert sorted((int(number), call) for number, call in rows) == list(table_of_the_kernel())


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = []
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES):
        for name, heading in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (heading and heading not in headings(target)):
                broken.append(f"{page.name}: {name}#{heading}")
    assert broken == []


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in table] == []


def test_the_command_reference_has_every_command():
    page = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if not re.search(f"`{name}[ `]", page)] == []


README_COMMANDS = [
    shlex.split(line, comments=True)
    for block in re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    for line in re.findall(r"^(?:tools/)?chcore (.*)", block, re.MULTILINE)
]


def test_the_readme_has_commands():
    assert README_COMMANDS


@pytest.mark.parametrize("words", README_COMMANDS, ids=" ".join)
def test_readme_command(words, tmp_path):
    if words[0] == "bench" and "ospke" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU has no protection keys")
    result = chcore(*words, cwd=tmp_path, timeout=600).check()
    assert result.stdout or any(tmp_path.iterdir())


def test_the_core_kernel_is_within_its_budget():
    parts = {row["part"]: row["code"] for row in chcore("size", "--json").check().json()}
    assert 0 < parts["kernel/ipc"] < parts["core kernel"] <= 10000


def test_only_comments_and_blank_lines_are_left_out_of_the_size():
    assert size.code_lines('/* a\n * b */\n\nx; /* c\n*/ y;\n// d\n"/*";\nz;\n"*/";\n') == 5


def test_the_size_has_the_libraries_of_trusted_programs_and_they_have_no_rewriter():
    parts = {row["part"]: row["code"] for row in chcore("size", "--json").check().json()}
    beside = ("monitor", "procmgr", "ELF reader", "shell", "drivers", "libc", "third party")
    assert parts["total"] == parts["core kernel"] + sum(parts[name] for name in beside)
    assert parts["libc"] > 1000 and parts["third party"] > 500
    files = {name for name, _ in elf.source_lines(BUILD / "symbols" / "procmgr")}
    assert any(name.endswith("/libc/start/start.c") for name in files)
    assert [name for name in files if re.search(r"/rewriter/\w+\.c|zydis", name, re.I)] == []
