"""Fetches packages from the machine's own mirror, without root and without changing apt.

apt gets a private list of sources, made from the machine's binary ones, and private state. It
still checks the archive's signature, and dpkg-source applies the distribution's security patches.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

from ..base import process
from ..base.errors import ToolError
from . import cache

_APT = Path("/etc/apt")


def _codename() -> str:
    release = Path("/etc/os-release").read_text()
    names = dict(re.findall(r'^(\w+_CODENAME)="?(\w+)', release, re.MULTILINE))
    return str(names.get("UBUNTU_CODENAME") or names.get("VERSION_CODENAME", ""))


def _is_distribution(suite: str, codename: str) -> bool:
    """Tells the distribution's own suites from those of vendors' repositories."""
    return suite.split("-")[0] in (codename, "oldstable", "stable", "testing", "unstable", "sid")


def one_line_sources(text: str, codename: str) -> str:
    """The `deb-src` twin of a `.list` file."""
    entries = re.findall(r"^\s*deb\s+((?:\[.*?\]\s+)?\S+\s+(\S+)[^#\n]*)", text, re.MULTILINE)
    return "".join(f"deb-src {e}\n" for e, suite in entries if _is_distribution(suite, codename))


def deb822_sources(text: str, codename: str) -> str:
    """The `deb-src` twin of a `.sources` file."""
    stanzas = []
    for stanza in re.split(r"\n\s*\n", text):
        suites = re.search(r"^Suites:(.*)", stanza, re.MULTILINE | re.IGNORECASE)
        if suites and any(_is_distribution(suite, codename) for suite in suites[1].split()):
            stanzas.append(re.sub(r"(?im)^Types:.*", "Types: deb-src", stanza) + "\n\n")
    return "".join(stanzas)


def _private_apt(state: Path, binary: bool = False) -> list[str]:
    parts, codename = state / "sources", _codename()
    for folder in (parts, state / "lists" / "partial", state / "cache" / "archives" / "partial"):
        folder.mkdir(parents=True)
    for index, path in enumerate([_APT / "sources.list", *_APT.glob("sources.list.d/*")]):
        convert = {".list": one_line_sources, ".sources": deb822_sources}.get(path.suffix)
        if convert and path.is_file():
            text = convert(path.read_text(), codename)
            text = text.replace("deb-src", "deb") if binary else text
            (parts / f"{index}{path.suffix}").write_text(text)
    # The machine's hooks tend its own cache, and have no business with this one.
    (state / "apt.conf").write_text(
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
        'Dir::Etc::SourceList "/dev/null";\n'
        f'Dir::Etc::SourceParts "{parts}";\n'
        f'Dir::State::Lists "{state}/lists";\n'
        f'Dir::Cache "{state}/cache";\n'
        'Acquire::Retries "2";\n'
    )
    return ["apt-get", "-q", "-c", str(state / "apt.conf")]


def fetch(package: str, destination: Path) -> None:
    """Unpack the package's patched source as `destination`, which must not exist yet."""
    if not shutil.which("apt-get"):
        raise ToolError(f"cannot fetch {package}: this machine has no apt-get")
    with tempfile.TemporaryDirectory(dir=destination.parent) as name:
        work = Path(name)
        apt = _private_apt(work)
        cache.step("reading the mirror's list of sources", [*apt, "update"], work)
        download = [*apt, "source", "--download-only", "--only-source", package]
        cache.step(f"downloading {package}", download, work)
        process.output(["dpkg-source", "--no-copy", "-x", next(work.glob("*.dsc")), destination])


def fetch_binary(package: str, folder: Path, through_metapackage: bool = False) -> Path:
    """Download a .deb into `folder`: the package's own, or that of its first dependency."""
    if not shutil.which("apt-get"):
        raise ToolError(f"cannot fetch {package}: this machine has no apt-get")
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        apt = _private_apt(work, binary=True)
        cache.step("reading the mirror's list of packages", [*apt, "update"], work)

        def download(wanted: str) -> Path:
            cache.step(f"downloading {wanted}", [*apt, "download", wanted], work)
            return next(work.glob(f"{wanted}_*.deb"))

        file = download(package)
        if through_metapackage:
            file = download(process.output(["dpkg-deb", "--field", file, "Depends"]).split()[0])
        return file.rename(folder / file.name)
