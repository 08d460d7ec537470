"""The finished cells of a simulation, kept on disk so that `--resume` can go on from them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from riskbounds.cli.output.folder import write_atomically
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.engine import Tally
from riskbounds.verify.engine.moments import Moments


def save(path: Path, identity: dict[str, Any], tallies: list[Tally]) -> None:
    """`identity` is all that the numbers depend on. JSON gives every float back exactly."""
    saved = {"identity": identity, "tallies": tallies}
    write_atomically(path, json.dumps(saved, default=lambda array: array.tolist()))


def load(path: Path, identity: dict[str, Any]) -> list[Tally]:
    """The saved tallies. Raises InputError if they belong to another study."""

    def moments(fields: list[Any]) -> Moments:
        return Moments(fields[0], *map(np.array, fields[1:]))

    try:
        saved = json.loads(path.read_bytes())
        before = dict(saved["identity"])
        tallies = [
            Tally(reps, {k: moments(m) for k, m in each.items()}, [*map(moments, pairs)], *firsts)
            for reps, each, pairs, *firsts in saved["tallies"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(f"{path} is damaged. Run without --resume to start again.") from error
    for name, value in identity.items():
        if before.get(name) != value:
            raise InputError(
                f"--resume needs the options of the earlier run, but {name} was "
                f"{before.get(name)} and is now {value}. Restore it, or run without --resume."
            )
    return tallies
