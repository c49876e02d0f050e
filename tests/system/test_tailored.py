"""Gates that are fitted to their ends, with programs that lie. See tests/guest/tailored."""

import pytest
from elftools.elf.elffile import ELFFile

from harness import BUILD, ROOT, case_names, parse_cases, run_each

STOCK, EVERYTHING = 0x3, 0x1FFFFF
OTHERS = [1 << bit for bit in range(16, 21)]
CLAIMS = [
    *(0, STOCK, STOCK | 0x8080, EVERYTHING, EVERYTHING & ~0xFFFF),
    *(STOCK | bit for bit in OTHERS),
    *(EVERYTHING & ~bit for bit in OTHERS),
]


def claiming(bits):
    path = BUILD / "tests/guest/tailored"
    with path.open("rb") as file:
        at = ELFFile(file).get_section_by_name(".chcore.uses")["sh_offset"]
    program = path.read_bytes()
    return program[:at] + bits.to_bytes(4, "little") + program[at + 4 :]


@pytest.fixture(scope="module")
def results():
    commands = {
        "listing": "gates --disassemble socket tcpip",
        "json": "gates --json",
        "cases": "tailored",
    }
    copies = {f"/bin/tailored-{bits:x}": claiming(bits) for bits in CLAIMS}
    return run_each(commands, programs=["tailored"], add=copies)


@pytest.mark.parametrize("case", case_names(ROOT / "tests/guest/tailored"))
def test_liars(results, case):
    result = results["cases"]
    assert parse_cases(result.stdout).get(case, "no result") is None, str(result)


def test_gates_says_what_each_end_uses(results):
    assert results["listing"].check().stdout.count("Its code uses: xmm0-xmm1\n") == 2
    rows = results["json"].check().json()
    (row,) = (row for row in rows if (row["client"], row["server"]) == ("socket", "tcpip"))
    assert row["client_uses"] == row["server_uses"] == "xmm0-xmm1"
