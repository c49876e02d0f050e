"""Gets the files that the manifest pins: from our cache, a Debian mirror or their makers.

A file is trusted for its SHA-256 alone, so no mirror and no index of one has to be.
"""

from __future__ import annotations

import hashlib
import http.client
import io
import lzma
import os
import re
import tarfile
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import files, paths
from ..base.errors import ToolError, say
from . import apt
from .manifest import Pinned, Source

_MIRROR = "CHCORE_MIRROR"
_SUITES = ("trixie", "bookworm")  # the Debians whose versions the manifest names
_TIMEOUT_SECONDS = 60


def _by_urllib(address: str) -> bytes:
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as reply:
            return bytes(reply.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ToolError(str(getattr(error, "reason", error))) from None


def _by_apt(address: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        apt.download(address, Path(folder, "file"))
        return Path(folder, "file").read_bytes()


class _Place(NamedTuple):
    address: str
    get: Callable[[str], bytes]


def _mirrors() -> list[_Place]:
    given = os.environ.get(_MIRROR, "").strip()
    if given.startswith("/"):
        given = Path(given).as_uri()
    if given and "://" not in given:
        raise ToolError(f"{_MIRROR} is '{given}'; give an address with its http://, or a full path")
    mirrors = [_Place(given, _by_urllib)] if given else []
    # Debian's security archive has another layout, and only files that were mended lately.
    own = (entry.address for entry in apt.entries() if not entry.suite.endswith("-security"))
    return mirrors + [_Place(address, _by_apt) for address in dict.fromkeys(own)]


def mirror() -> str:
    """The address of the first Debian mirror that we would try."""
    mirrors = _mirrors()
    if not mirrors:
        raise ToolError(f"this machine has no Debian mirror; {_MIRROR} can name one")
    return mirrors[0].address


def _on_mirrors(path: str) -> list[_Place]:
    return [_Place(f"{address.rstrip('/')}/{path}", get) for address, get in _mirrors()]


def _in_pool(file: str) -> list[_Place]:
    package = file.split("_")[0]
    shelf = package[:4] if package.startswith("lib") else package[0]
    return _on_mirrors(f"pool/main/{shelf}/{package}/{file}")


def _cached(file: Pinned) -> Path:
    return paths.DEPS / "downloads" / file.name


def _is_kept(file: Pinned) -> bool:
    path = _cached(file)
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256


def _keep(file: Pinned, data: bytes) -> None:
    found = hashlib.sha256(data).hexdigest()
    if found != file.sha256:
        raise ToolError(f"{file.name} has the SHA-256 {found}, not the manifest's {file.sha256}")
    with files.replacing(_cached(file)) as draft:
        draft.write_bytes(data)


def _take_first(what: str, places: Iterator[_Place], take: Callable[[bytes], None]) -> None:
    say(f"fetching {what}")
    failures = []
    for address, get in places:
        try:
            return take(get(address))
        except ToolError as error:
            failures.append(f"{address}: {error}")
    causes = "; ".join(failures) or "this machine has no Debian mirror"
    raise ToolError(f"cannot fetch {what}: {causes}; {_MIRROR} can name a Debian mirror")


def tarball(source: Source) -> Path:
    def places() -> Iterator[_Place]:
        yield from _in_pool(source.tarball.name)
        if source.makers:
            yield _Place(source.makers, _by_urllib)

    if not _is_kept(source.tarball):
        what = f"{source.title} {source.version}"
        _take_first(what, places(), lambda data: _keep(source.tarball, data))
    return _cached(source.tarball)


def _packagings(source: Source) -> Iterator[_Place]:
    """Debian drops an archive when it makes a later one, which then carries the same fixes."""
    yield from _in_pool(source.packaging)
    stem = re.escape(source.packaging.rpartition("-")[0])
    indexes = (f"dists/{suite}/main/source/Sources.xz" for suite in _SUITES)
    for address, get in (place for path in indexes for place in _on_mirrors(path)):
        try:
            index = lzma.decompress(get(address)).decode(errors="replace")
        except (ToolError, lzma.LZMAError):
            continue
        for name in sorted(set(re.findall(rf" ({stem}-\S+\.debian\.tar\.xz)", index))):
            if name != source.packaging:
                yield from _in_pool(name)


def fixes(source: Source) -> list[Path]:
    """Debian's patches that the manifest names, in order."""

    def take(data: bytes) -> None:
        try:
            with tarfile.open(fileobj=io.BytesIO(data)) as archive:
                for fix in source.fixes:
                    member = archive.extractfile(f"debian/patches/{fix.name}")
                    _keep(fix, member.read() if member else b"")
        except (KeyError, EOFError, tarfile.TarError, lzma.LZMAError) as error:
            raise ToolError(" ".join(str(error).split())) from None

    if not all(map(_is_kept, source.fixes)):
        _take_first(f"Debian's fixes to {source.title}", _packagings(source), take)
    return [_cached(fix) for fix in source.fixes]
