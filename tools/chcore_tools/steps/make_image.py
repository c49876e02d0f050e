"""Make the ISO, which boots by BIOS and by UEFI, from a CD or a USB stick."""

from __future__ import annotations

import tempfile
from pathlib import Path

from ..base import files, paths, process
from ..base.arguments import Parser
from ..base.errors import ToolError
from ..binaries import cpio, flat, rewriter

# What boot/grub.cfg uses. All are built into GRUB's core: one read is quicker than many.
_GRUB_MODULES = "normal multiboot2 newc search_fs_file test echo iorw halt configfile boot"


def _clean(program: Path) -> bytes:
    """Code that is rewritten as it is loaded gets no authority, so stock programs are done here."""
    with tempfile.NamedTemporaryFile() as output:
        sites = rewriter.rewrite(program, Path(output.name))
        is_rewritten = sites and all(site.removed for site in sites)
        return (Path(output.name) if is_rewritten else program).read_bytes()


def _guest_files(manifest: Path) -> dict[str, cpio.File]:
    found: dict[str, cpio.File] = {}
    for line in filter(None, manifest.read_text().splitlines()):
        guest, host = line.split("\t")
        if guest in found:
            raise ToolError(f"two files are to be installed as {guest}")
        data = Path(host).read_bytes()
        is_program = data.startswith(b"\x7fELF")
        found[guest] = cpio.File(_clean(Path(host)) if is_program else data, is_program)
    return found


def _first_process(procmgr: Path) -> bytes:
    """It must be able to enter a domain, like any other process."""
    with tempfile.NamedTemporaryFile() as clean:
        for site in rewriter.rewrite(procmgr, Path(clean.name)):
            if not site.removed:
                raise ToolError(f"{site} would keep procmgr out of domains: {site.reason}")
        return flat.lay_out(Path(clean.name))


def main(argv: list[str]) -> int:
    parser = Parser("make-image", __doc__, "--kernel K --procmgr P --manifest M -o chcore.iso")
    parser.add_argument("--kernel", type=Path, required=True)
    parser.add_argument("--procmgr", type=Path, required=True)
    parser.add_argument("--manifest", type=Path, required=True, help="GUESTPATH, tab, HOSTFILE")
    parser.add_argument("-o", dest="iso", type=Path, required=True)
    options = parser.parse_args(argv)

    with tempfile.TemporaryDirectory(dir=options.iso.parent) as tree:
        boot = Path(tree) / "boot"
        (boot / "grub").mkdir(parents=True)
        (boot / "grub" / "grub.cfg").write_bytes((paths.ROOT / "boot" / "grub.cfg").read_bytes())
        (boot / "files.cpio").write_bytes(cpio.archive(_guest_files(options.manifest)))
        # GRUB would load the debugging sections too.
        process.output(["strip", "--strip-debug", "-o", boot / "kernel.elf", options.kernel])
        # The tests' own small kernels have no such twin.
        if (direct := options.kernel.with_name("kernel-direct.elf")).exists():
            process.output(["strip", "--strip-debug", "-o", boot / direct.name, direct])
        (boot / "procmgr.bin").write_bytes(_first_process(options.procmgr))
        contents = [f"--modules={_GRUB_MODULES}", f"--install-modules={_GRUB_MODULES} all_video"]
        contents += ["--fonts=", "--locales=", "--themes="]
        # A machine that is running keeps the image that it opened.
        with files.replacing(options.iso) as draft:
            process.output(["grub-mkrescue", *contents, "-o", draft, tree, "-volid", "CHCORE"])
    return 0
