"""A process jumps to every byte of the gates and of the kernel's assembly, and races its calls.

With CHCORE_THOROUGH=1, each byte gets every set of registers and not just one.
"""

import os
import re

import pytest
from elftools.elf.elffile import ELFFile

from harness import BUILD, ROOT, case_names, guest_cases

THOROUGH = os.environ.get("CHCORE_THOROUGH") == "1"
SOURCES = ROOT / "tests" / "guest" / "sweep"
FIXED_OUT, BLOCK_IN, BLOCK_LANDING = 0xFFFFFFFFC0200000, 0xFFFFFFFFC0403000, 0xFFFFFFFFC0404000


def kernel_ranges():
    """Start and size of all assembly in the kernel's text, and of each listed instruction."""
    with (BUILD / "kernel" / "kernel.elf").open("rb") as file:
        elf = ELFFile(file)
        at = {s.name: s["st_value"] for s in elf.get_section_by_name(".symtab").iter_symbols()}
        dwarf = elf.get_dwarf_info()
        units = [
            (entry.begin_addr, entry.length)
            for entry in dwarf.get_aranges().entries
            if dwarf.get_CU_at(entry.info_offset).get_top_DIE().get_full_path().endswith(".S")
        ]
    listed = [address for name, address in at.items() if name.startswith("listed_")]
    text = range(at["text_start"], at["text_end"])
    ranges = [(start, size) for start, size in units if start in text]
    assert {at["kernel_root_vectors"], at["ring3_syscall"]} <= {start for start, _ in ranges}

    # The switching pages run at other addresses, where all but the landing should be absent.
    ranges.append((BLOCK_LANDING, 4))
    for page, place in (("in_page", BLOCK_IN), ("out_page", FIXED_OUT)):
        listed += [place + a - at[page] for a in listed if 0 <= a - at[page] < 4096]
    site = re.compile(r"((in|out)[bwl]|x2apic_\w+)_site")
    ports = [f"{address:x}" for name, address in at.items() if site.fullmatch(name)]
    return [f"{start:x}+{size:x}" for start, size in ranges + [(a, 1) for a in listed]] + ports


def sweep(names, stride, **machine):
    command = f"sweep {stride} {' '.join(names)} -- {' '.join(kernel_ranges())}"
    return guest_cases("sweep", command, names=names, timeout=3600 if THOROUGH else 900, **machine)


BYTES = case_names(SOURCES / "bytes.c", SOURCES / "tokens.c")
GATES = [name for name in BYTES if "_gate_" in name]
RACES = case_names(SOURCES / "races.c")
SHARED, BRIDGES = case_names(SOURCES / "shared.c"), case_names(SOURCES / "bridges.c")
SHARED_BYTES = [name for name in SHARED if "migrates" not in name]
BRIDGE_BYTES = [name for name in BRIDGES if "migrates" not in name]
SAMPLE_OF_BRIDGES = ["bridge_by_the_end_whose_peer_has_a_key", "every_view_from_each_vmfunc"]

test_every_byte = pytest.mark.soak(
    sweep(BYTES, "thorough" if THOROUGH else 1, options=["--cpus", "1"])
)
test_a_sample_of_bytes = sweep(BYTES, stride=11, options=["--cpus", "1"])
test_on_two_cpus = sweep(GATES + RACES, stride=29, options=["--cpus", "2"])
test_a_sample_of_shared_gates = sweep(SHARED_BYTES, stride=13, options=["--cpus", "1"])
test_every_byte_of_shared_gates = pytest.mark.soak(sweep(SHARED, stride=1, options=["--cpus", "2"]))

# Bochs is the only Intel CPU at hand.
BOCHS = ["--accel", "bochs", "--cpus"]
test_every_byte_on_intel = pytest.mark.soak(sweep(BYTES, stride=1, options=[*BOCHS, 1]))
test_on_two_intel_cpus = pytest.mark.soak(sweep(GATES + RACES, stride=29, options=[*BOCHS, 2]))
test_a_sample_of_bridges = sweep(SAMPLE_OF_BRIDGES, stride=61, options=[*BOCHS, 1])
test_every_byte_of_bridges = pytest.mark.soak(sweep(BRIDGE_BYTES, stride=1, options=[*BOCHS, 1]))
test_bridges_on_two_cpus = pytest.mark.soak(sweep(BRIDGES, stride=29, options=[*BOCHS, 2]))
