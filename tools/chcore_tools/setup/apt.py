"""Takes files from the machine's own package mirror, without root and without changing apt."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..base import process
from ..base.errors import ToolError
from . import cache

_HELPER = "/usr/lib/apt/apt-helper"


class Entry(NamedTuple):
    """One line of apt's list of sources."""

    address: str
    suite: str


def _codename() -> str:
    release = Path("/etc/os-release").read_text()
    names = dict(re.findall(r'^(\w+_CODENAME)="?(\w+)', release, re.MULTILINE))
    return str(names.get("UBUNTU_CODENAME") or names.get("VERSION_CODENAME", ""))


def entries() -> list[Entry]:
    """Those of the distribution itself, without vendors' repositories. None without apt."""
    if not shutil.which("apt-get"):
        return []
    listing = process.output(
        [
            *("apt-get", "indextargets", "--no-release-info"),
            *("--format", "$(REPO_URI) $(RELEASE)", "Created-By: Packages"),
        ]
    )
    ours = (_codename(), "oldstable", "stable", "testing", "unstable", "sid")
    found = (Entry(*line.rsplit(" ", 1)) for line in dict.fromkeys(listing.splitlines()))
    return [entry for entry in found if entry.suite.split("-")[0] in ours]


def download(address: str, destination: Path) -> None:
    """As apt would, so that its proxies, passwords and lists of mirrors are used."""
    process.output([_HELPER, "download-file", address, destination])


def _private_apt(state: Path) -> list[str]:
    """The machine's sources with fresh lists of our own, since only root may update its lists."""
    for folder in (state / "lists" / "partial", state / "cache" / "archives" / "partial"):
        folder.mkdir(parents=True)
    # The machine's hooks tend its own cache, and have no business with this one.
    (state / "apt.conf").write_text(
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
        f'Dir::State::Lists "{state}/lists";\n'
        f'Dir::Cache "{state}/cache";\n'
        'Acquire::Retries "2";\n'
    )
    return ["apt-get", "-q", "-c", str(state / "apt.conf")]


def fetch_binary(package: str, folder: Path, through_metapackage: bool = False) -> Path:
    """Download a .deb into `folder`: the package's own, or that of its first dependency."""
    if not shutil.which("apt-get"):
        raise ToolError(f"cannot fetch {package}: this machine has no apt-get")
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        apt = _private_apt(work)
        # One unreachable source fails the update, yet the package may well come from another.
        update = process.attempt([*apt, "update"])

        def download_package(wanted: str) -> Path:
            try:
                cache.step(f"downloading {wanted}", [*apt, "download", wanted], work)
            except ToolError as error:
                raise ToolError(f"{error}{update_failure(update)}") from None
            return next(work.glob(f"{wanted}_*.deb"))

        file = download_package(package)
        if through_metapackage:
            needs = process.output(["dpkg-deb", "--field", file, "Depends"])
            file = download_package(needs.split()[0])
        return file.rename(folder / file.name)


def update_failure(messages: str) -> str:
    """A clause for an error. apt only warns of a failed update, and then knows of no package."""
    failure = re.search(r"^[EW]: (Failed to fetch .*|GPG error.*)", messages, re.MULTILINE)
    return f"; before that, apt's update said: {failure[1].strip()}" if failure else ""
