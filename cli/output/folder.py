"""An output folder, in which a run replaces only what riskbounds itself wrote.

A hidden manifest lists each file written with its size and checksum. A file that is not listed,
or has changed since, is someone else's: it is neither replaced nor deleted. For a very large file
the time of its last change stands in for the checksum.
"""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from riskbounds.estimators.core.errors import InputError

MANIFEST = ".riskbounds-files.json"
SCRATCH = ".riskbounds-"  # And eight characters, in the name of a temporary folder.
MOST_CHECKSUMMED = 64 << 20

# Text, bytes, or a function that writes the file at the path it is given.
Content = str | bytes | Callable[[Path], object]
Manifest = dict[str, list[str]]


class Folder:
    """Raises InputError at once unless `names` can be written in `path` with nothing lost."""

    def __init__(self, path: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
        self.path = path
        # Standard input, when it is redirected from a file, is /dev/stdin.
        sources = (Path("/dev/stdin") if str(source) == "-" else source for source in inputs)
        self._inputs = [source for source in sources if source.exists()]
        self._check_free(names)

    def write(self, files: Mapping[str, Content], keep_others: bool = False) -> None:
        """Put `files` in place once all are whole, and remove an earlier run's other files."""
        with tempfile.TemporaryDirectory(dir=self.path, prefix=SCRATCH) as scratch:
            for name, content in files.items():
                _write(Path(scratch, name), content)
            self._check_free(files)
            old = self._manifest()
            new = {name: [_fingerprint(Path(scratch, name))] for name in files}
            # While files change places both versions are listed, so a kill leaves no strangers.
            self._record({name: old.get(name, []) + new.get(name, []) for name in old | new})
            if not keep_others:
                for name in old.keys() - new.keys():
                    if self._is_ours(name, old) and not self.is_input(name):
                        (self.path / name).unlink()
            for name in files:
                Path(scratch, name).replace(self.path / name)
        self._record(old | new if keep_others else new)

    def is_input(self, name: str) -> bool:
        file = self.path / name
        return file.exists() and any(file.samefile(source) for source in self._inputs)

    def _check_free(self, names: Iterable[str]) -> None:
        manifest = self._manifest()
        for name in names:
            file = self.path / name
            if self.is_input(name):
                problem = "is this run's input"
            elif not os.path.lexists(file) or self._is_ours(name, manifest):
                continue
            elif name in manifest:
                problem = "has changed since riskbounds wrote it"
            else:
                problem = "is not on record as written by riskbounds"
            raise InputError(
                f"{file} {problem}, and this run would replace it. "
                "Move it, or choose another folder with --out."
            )

    def _is_ours(self, name: str, manifest: Manifest) -> bool:
        file = self.path / name
        plain = file.name == name and file.is_file() and not file.is_symlink()
        return plain and name in manifest and _fingerprint(file) in manifest[name]

    def _manifest(self) -> Manifest:
        try:
            return msgspec.json.decode((self.path / MANIFEST).read_bytes(), type=Manifest)
        except (FileNotFoundError, msgspec.DecodeError):
            return {}

    def _record(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, msgspec.json.encode(manifest))


def write_atomically(path: Path, content: Content) -> None:
    """Replace `path`, so that a kill at any moment leaves the old file or the new one."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=SCRATCH) as scratch:
        _write(Path(scratch, path.name), content)
        Path(scratch, path.name).replace(path)


def _write(path: Path, content: Content) -> None:
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def _fingerprint(path: Path) -> str:
    status = path.stat()
    if status.st_size > MOST_CHECKSUMMED:
        return f"{status.st_size}@{status.st_mtime_ns}"
    return f"{status.st_size}:{zlib.crc32(path.read_bytes()):08x}"
