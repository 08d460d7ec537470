"""Which folder a run writes to, and its sole use of that folder until it ends."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from riskbounds.cli.output.folder import SCRATCH, write_atomically
from riskbounds.estimators.core.errors import InputError

LOCK = ".riskbounds-lock"
SUBJECT = ".riskbounds-subject"


class Busy(InputError):
    """Another run holds the folder."""


def default_folder(command: str, label: str = "") -> Path:
    """riskbounds-out/<command>-<label>, with only what is safe in a file name."""
    label = "stdin" if label == "-" else label
    name = re.sub(r"[^\w.]+", "-", f"{command}-{label}")[:60]
    return Path("riskbounds-out", name.strip("-."))


@contextmanager
def claim_default(command: str, label: str, inputs: Sequence[Path]) -> Iterator[Path]:
    """The default folder; or the same name with a number, if that is busy or about something else.

    The name abridges the subject, so each folder records its subject in full.
    """
    files = sorted(os.path.relpath(file.resolve()) for file in inputs if file.is_file())
    subject = ascii([label, *files]).encode()
    first = default_folder(command, label)

    def folders() -> Iterator[Path]:
        return chain([first], (first.with_name(f"{first.name}-{k}") for k in count(2)))

    def about(folder: Path) -> bytes | None:
        return (folder / SUBJECT).read_bytes() if (folder / SUBJECT).exists() else None

    for folder in folders():
        if about(folder) in (subject, None):
            with ExitStack() as stack:
                try:
                    stack.enter_context(claim(folder))
                except Busy:
                    continue
                if about(folder) in (subject, None):  # A run may have come and gone meanwhile.
                    write_atomically(folder / SUBJECT, subject)
                    yield folder
                    return


@contextmanager
def claim(folder: Path) -> Iterator[Path]:
    """Lock the folder, which exists from now on unless the run leaves nothing in it."""
    made = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise Busy(
            f"another run is writing to {folder}. Wait for it, or choose another folder with --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}). Choose another folder with --out."
        ) from error
    try:
        for left_by_a_kill in folder.glob(SCRATCH + "?" * 8):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        yield folder
    finally:
        with suppress(OSError):
            if {file.name for file in folder.iterdir()} <= {LOCK, SUBJECT}:
                (folder / SUBJECT).unlink(missing_ok=True)
            (folder / LOCK).unlink()  # filelock sees to it that nobody locks a deleted file.
            for path in made:
                path.rmdir()  # Only if it is empty.
        lock.release()
