"""Links from the names in an audit's prose to the claims and definitions that they name."""

import re

from markupsafe import Markup, escape

from riskbounds.reports.maths import prose
from riskbounds.verify.records import AuditResult

_NAME = re.compile(
    r"<math.*?</math>|&\w+;"  # These hold no names.
    r"|(?<![\w/.-])[a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)+(?<!\.)"
    r"|\b(?:Theorem|Lemma|Proposition|Corollary|Remark) \d+(?:\.\d+)*"
    r"|(?<!\w)\(\d+\)"
)


class Links:
    """Ids, and the names 'Theorem 2.1' and '(38)', which each source gives its own meaning."""

    def __init__(self, result: AuditResult) -> None:
        ids = [claim.id for claim in result.claims] + [item.id for item in result.definitions]
        # An equation of which only parts are checked leads to the first of them.
        self.targets = {"/".join(name.split("/")[:2]): name for name in reversed(ids)}
        self.targets |= {name: name for name in ids}
        self.sources = {name.partition("/")[0] for name in ids}

    def __call__(self, text: str, within: str = "") -> Markup:
        """HTML for prose that belongs to the claim or source `within`, or to the whole audit."""
        sources = {within.partition("/")[0]} if within else self.sources

        def link(found: re.Match[str]) -> str:
            name = found[0]
            place = f"eq-{name[1:-1]}" if name[0] == "(" else name.lower().replace(" ", "-")
            meanings = {name, *(f"{source}/{place}" for source in sources)}
            targets = {self.targets[meaning] for meaning in meanings & self.targets.keys()}
            if len(targets) != 1 or within in targets:
                return name
            return f'<a href="#{escape(targets.pop())}">{name}</a>'

        return Markup(_NAME.sub(link, prose(text)))
