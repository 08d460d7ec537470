"""The finished cells of simulations, kept on disk so that no interrupted study loses them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from riskbounds.cli.output.folder import write_atomically
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.engine import Tally
from riskbounds.verify.engine.moments import Moments


class Checkpoint:
    """One study's place in a file with a line for each study. JSON gives floats back exactly.

    `identity` is all that the numbers depend on. `tallies` are those of an unfinished run of the
    same study; with `resume`, of a finished one too, and a file of other studies is refused.
    `others` are the unfinished studies that differ, which stay in the file.
    """

    def __init__(self, path: Path, identity: dict[str, Any], resume: bool) -> None:
        self.path, self.identity = path, identity
        self.tallies: list[Tally] = []
        try:
            lines = path.read_bytes().splitlines() if path.exists() else []
            studies = [json.loads(line) for line in lines]
            earlier = [dict(study["identity"]) for study in studies]
            for study in studies:
                if study["identity"] == identity and (resume or study.get("unfinished")):
                    self.tallies = [_tally(*fields) for fields in study["tallies"]]
        except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
            raise InputError(f"{path} is damaged. Delete it to start again.") from error
        self.others = [s for s in studies if s.get("unfinished") and s["identity"] != identity]
        if resume and earlier and identity not in earlier:
            raise InputError(
                f"--resume needs the options of the earlier run, but {self.change(earlier[-1])}. "
                "Restore it, or run without --resume."
            )

    def change(self, before: dict[str, Any]) -> str:
        """The first thing in which this study differs from another."""
        now = self.identity
        name = next(name for name in now | before if before.get(name, ()) != now.get(name, ()))
        return f"{name} was {before.get(name)} and is now {now.get(name)}"

    def save(self, unfinished: bool) -> None:
        own = {"identity": self.identity, "tallies": self.tallies, "unfinished": unfinished}
        lines = (json.dumps(study, default=np.ndarray.tolist) for study in (*self.others, own))
        write_atomically(self.path, "\n".join(lines))


def _tally(reps: int, each: dict[str, list[Any]], pairs: list[list[Any]], *firsts: Any) -> Tally:
    def moments(fields: list[Any]) -> Moments:
        return Moments(fields[0], *map(np.array, fields[1:]))

    return Tally(reps, {k: moments(m) for k, m in each.items()}, [*map(moments, pairs)], *firsts)
