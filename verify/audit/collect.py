"""Finding claims: in the sources' subpackages, and in users' files."""

import pkgutil
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs import Claim, Definition, Source, sources
from riskbounds.proofs.claims import id_of
from riskbounds.proofs.language import writing
from riskbounds.proofs.verdicts import Graph
from riskbounds.verify import studies

Item = Claim | Definition | Source


@dataclass(frozen=True)
class Selection:
    """What an audit covers. `homes` gives the module or file that defines each claim."""

    targets: list[str]
    graph: Graph
    claims: list[Claim]
    definitions: list[Definition]
    sources: list[Source]
    homes: dict[str, str]


def _links(claim: Claim) -> list[Claim | str]:
    named = [*claim.uses, *claim.drawn_on, *claim.supports]
    return [link for link in (*named, claim.repair, claim.negation) if link]


def _items(values: Iterable[Any]) -> Iterator[Item]:
    """The items among a module's values, also those inside its lists and dictionaries."""
    for value in values:
        members = value.values() if isinstance(value, dict) else value
        for member in members if isinstance(value, list | tuple | dict) else [value]:
            if isinstance(member, Claim | Definition | Source):
                yield member


def _with_links(homes: Mapping[Item, str]) -> dict[Item, str]:
    """Add the claims that are named only inside other claims."""
    found, pending = dict(homes), list(homes)
    for item in pending:
        for link in _links(item) if isinstance(item, Claim) else ():
            if isinstance(link, Claim) and link not in found:
                found[link] = found[item]
                pending.append(link)
    return found


@cache
def built_in() -> dict[Item, str]:
    """Every source's items, the largest source first, each under the first module that holds it."""
    by_source: dict[str, list[ModuleType]] = defaultdict(list)
    for layer in (sources, studies):
        for _, name, is_package in pkgutil.iter_modules(layer.__path__):
            if is_package:
                package = import_module(f"{layer.__name__}.{name}")
                listed = (import_module(f"{package.__name__}.{m}") for m in package.MODULES)
                by_source[name] += [package, *listed]
    ordered = sorted(by_source.values(), key=lambda modules: -len(_held(modules)))
    return _with_links(_held([module for modules in ordered for module in modules]))


def _held(modules: list[ModuleType]) -> dict[Item, str]:
    homes: dict[Item, str] = {}
    for module in modules:
        for item in _items(vars(module).values()):
            homes.setdefault(item, module.__name__)
    return homes


def from_file(path: Path) -> dict[Item, str]:
    """The items of a user's paper or module. A module may import its neighbours."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if path.suffix == ".tex":
        from riskbounds.verify.audit.papers import items_of

        return dict.fromkeys(items_of(path), str(path))
    sys.path.insert(0, str(path.resolve().parent))
    try:
        namespace = writing.run(path)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    homes = _with_links(dict.fromkeys(_items(namespace.values()), str(path)))
    if not any(isinstance(item, Claim) for item in homes):
        raise InputError(f"{path} holds no claim. Assign each riskbounds.proofs.Claim to a name.")
    return homes


def _from_files(paths: list[Path]) -> dict[Item, str]:
    """The items of several files, each once, even if one file imports another."""
    found = {path.resolve(): from_file(path) for path in paths}
    for path in found if len(found) > 1 else ():
        module = sys.modules.get(path.stem)
        if Path(getattr(module, "__file__", None) or "").resolve() == path:
            found[path] = _with_links(dict.fromkeys(_items(vars(module).values()), str(path)))
    return {item: home for homes in found.values() for item, home in homes.items()}


def is_file(target: str) -> bool:
    return target.endswith((".py", ".tex"))


def _under(name: str, prefix: str) -> bool:
    return f"{name}/".startswith(f"{prefix.lower().rstrip('/')}/")


def select(targets: Iterable[str] = ()) -> Selection:
    """The claims of the given files and id prefixes (by default all built in), and their needs."""
    targets = list(dict.fromkeys(targets))
    prefixes = [target for target in targets if not is_file(target)]
    own = _from_files([Path(target) for target in targets if is_file(target)])
    chosen = [item.id for item in own if isinstance(item, Claim)]
    links = {id_of(link) for item in own if isinstance(item, Claim) for link in _links(item)}
    homes = own if own and not prefixes and links <= set(chosen) else built_in() | own
    graph = Graph(item for item in homes if isinstance(item, Claim))
    for prefix in prefixes:
        matches = [name for name in graph.claims if _under(name, prefix)]
        if not matches:
            raise InputError(_unknown(prefix, graph))
        chosen += matches
    claims = graph.needed_for(chosen if targets else graph.claims)
    present = {claim.id.split("/")[0] for claim in claims}
    return Selection(
        targets,
        graph,
        claims,
        [d for d in homes if isinstance(d, Definition) and d.id.split("/")[0] in present],
        [s for s in homes if isinstance(s, Source) and s.prefix in present],
        {item.id: home for item, home in homes.items() if isinstance(item, Claim)},
    )


def _unknown(prefix: str, graph: Graph) -> str:
    from difflib import get_close_matches

    starts = {"/".join(name.split("/")[:depth]) for name in graph.claims for depth in (1, 2, 3)}
    near = get_close_matches(prefix, sorted(starts)) or sorted(s for s in starts if "/" not in s)
    return f"no claim's id starts with {prefix!r}. Try {', '.join(near)}, or a .tex or .py file."
