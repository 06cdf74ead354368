"""A stretch of a scene's time that has been recorded."""

import html
from dataclasses import dataclass, field

from ._host import Event
from ._table import Table

_FRAME_STYLE = "width: 100%; height: 560px; border: 0"


@dataclass(frozen=True, eq=False)
class Run:
    """What `Scene.simulate` gives. As the value of a notebook's cell, it shows the viewer."""

    table: Table = field(repr=False)
    """The time `t` and each `record`, or with none the positions of the named bodies that can move."""
    events: list[Event] = field(repr=False)
    html: str | None = field(repr=False)
    """The viewer with the run inside it, as one page that needs no server, unless it was not wanted."""

    def __repr__(self) -> str:
        start, end = self.table["t"][[0, -1]]
        return f"<jounce.Run from {start:g} s to {end:g} s>"

    def _repr_html_(self) -> str | None:
        if self.html is None:
            return None
        # The sandbox keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe title="Jounce" sandbox="allow-scripts" allow="fullscreen" style="{_FRAME_STYLE}"'
            f' srcdoc="{html.escape(self.html)}"></iframe>'
        )
