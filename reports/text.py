"""Plain text that is safe to show."""

import re

# Control characters can move a terminal's cursor, and the bidirectional ones can reorder a line.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = set("\t\r\n")


def one_line(text: str) -> str:
    """`text` with its line breaks as spaces, and other control characters spelled out."""
    return visible(re.sub(r"\s+", lambda gap: " " if _BREAKS & set(gap[0]) else gap[0], text))


def visible(text: str) -> str:
    """`text` with control characters spelled out, other than tabs and line feeds."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
