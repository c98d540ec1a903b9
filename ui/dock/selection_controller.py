"""The selection in the dock: its tools and options, its preview and warnings, and whether it may be saved yet."""

from __future__ import annotations

from dataclasses import replace

from qgis.core import QgsGeometry, QgsRectangle
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.review.decision_rules import PendingInput
from ...engine.review.session import ReviewSession
from ..canvas import figures
from ..canvas.crs_transform import geometry_of
from ..canvas.map_tool import Tool
from ..canvas.review_canvas import ReviewCanvas
from ..canvas.shape_effect import ShapeEffect
from ..canvas.shape_preview import ShapePreviews
from ..i18n import tr
from ..setup.server import EngineServer
from ..widgets.message_bar import MessageBar
from .outline_requests import OutlineRequests
from .review_page import ReviewPage
from .selection_builder import SelectionBuilder
from .selection_texts import effect_text, outline_text, tool_hint, warning_text
from .shortcuts import Shortcuts

_PREPARE_MS = 60


class SelectionController(QObject):
    """Shows the selection on the canvas and on the page, and collects it for a class key.

    Attributes:
        builder: The selection's parts.
        requests: The outline tool's requests to the server.
        effect: What the selection would change, or None if there is none or the map cannot be read.
        held: The code of a class that was pressed before the whole selection was seen, or None.
        said: A signal with a text for the status line.
    """

    said = pyqtSignal(str)

    def __init__(
        self,
        session: ReviewSession,
        server: EngineServer,
        review_canvas: ReviewCanvas,
        page: ReviewPage,
        keys: Shortcuts,
        message_bar: MessageBar,
    ) -> None:
        super().__init__()
        self._session, self._canvas, self._tool = session, review_canvas, review_canvas.tool
        self._tools, self._bar, self._keys = page.decide_tab.tools, page.selection_bar, keys
        self._message_bar, self._previews = message_bar, ShapePreviews(session, review_canvas)
        self.requests = OutlineRequests(server, session, review_canvas.sheets, self._report)
        self.builder = SelectionBuilder(session, review_canvas, self.requests)
        self.effect: ShapeEffect | None = None
        self.held: int | None = None
        self._item: int | None = None
        # The selection that the canvas has zoomed out for, and the view to return to once it is saved.
        self._revealed: tuple[QgsGeometry, QgsRectangle] | None = None
        self._prepare_timer = QTimer(self, singleShot=True, interval=_PREPARE_MS, timeout=self.requests.prepare)
        self.builder.changed.connect(self._update)
        self.builder.started.connect(self._drop_held)
        self.builder.answered.connect(self._report)
        self._tool.stepped.connect(self.builder.step)
        self._tools.changed.connect(self._update)
        review_canvas.item_shown.connect(self._arrive)
        review_canvas.painted.connect(self._measure)

    def close(self) -> None:
        """Drop the selection, and cancel all requests."""
        self._prepare_timer.stop()
        self.clear()
        self.requests.cancel(everything=True)

    @property
    def active(self) -> bool:
        """Whether something is selected, or is being selected or drawn."""
        return bool(self.builder.selection.parts) or self.builder.missed or self._tool.drawing or self._tool.dragging

    def clear(self) -> None:
        """Drop the selection. The tool stays."""
        self._hold(None)
        self._revealed = None
        self.builder.clear()

    def choose(self, kind: Tool) -> None:
        """Switch to a tool, or from that tool back to the outline tool. A finished selection stays, to be added to."""
        if not self._session.can_correct:
            return
        if self._tool.corners:
            self.clear()
        self._canvas.canvas.setMapTool(self._tool)
        self._set_tool(Tool.OUTLINE if kind is self._tool.kind else kind)
        self._update()
        self.said.emit(tool_hint(self._tool.kind))

    def deselect(self) -> None:
        """Drop the selection, and put away a tool that adds corners. With no selection, put away the lasso too."""
        if self._tool.drawing or not (self.builder.selection.parts or self._tool.dragging):
            self._set_tool(Tool.OUTLINE)
        self.clear()
        self._update()
        self.said.emit("")

    def toggle_snapping(self) -> None:
        """Switch snapping to the map and the corrections on or off."""
        self._tool.snapping = not self._tool.snapping
        self._tools.buttons["snap"].setChecked(self._tool.snapping)

    def is_seen(self, code: int) -> bool:
        """Return whether the class key ``code`` may be applied now.

        If the reviewer has not seen all that it would change, the key is held, and they are asked to press it again.
        """
        if not self.builder.selection.parts or self._tool.dragging:
            return True
        self._tool.finish()
        if self._tool.corners:
            return True
        if self.builder.unseen:
            self._hold(code)
            return False
        self.builder.settle()
        shape, view = self._revealed or (None, self._canvas.canvas.mapSettings().extent())
        index = self._session.info.legend.codes.index(code)
        if (effect := self.effect) and effect.is_out_of_view(index) and shape is not self._canvas.selection:
            self._revealed = self._canvas.selection, view
            shapes = [self._canvas.selection, *(geometry_of(fix.wkb) for fix in effect.erasures)]
            self._canvas.reveal(QgsGeometry.collectGeometry([QgsGeometry.fromRect(x.boundingBox()) for x in shapes]))
            self._hold(code)
            return False
        return True

    def pending(self, entered: PendingInput) -> PendingInput:
        """Return ``entered`` with the selection and its options."""
        builder, shape = self.builder, self._canvas.selection
        return replace(
            entered,
            selection=bytes(shape.asWkb()) if shape else None,
            drawing=self._tool.drawing or builder.has_sketch or self.held is not None,
            corners=len(self._tool.corners),
            only=self._tools.only,
            origin=builder.selection.origin,
            erasures=self.effect.erasures if self.effect else (),
            waiting=self._tool.dragging or (builder.selection.waiting and not self._tool.corners),
            attempted=builder.missed or bool(builder.selection.parts),
        )

    def _arrive(self) -> None:
        """Clear the selection after a decision or a move. The lasso stays, and the line and rectangle on their item."""
        key, kind = self._session.bookmark.key, self._tool.kind
        is_new, self._item = key != self._item, key
        if self._revealed and not is_new:
            self._canvas.canvas.setExtent(self._revealed[1])
            self._canvas.canvas.refresh()
        self.clear()
        self._tools.reset(is_new)
        if kind is Tool.POLYGON or (is_new and kind is not Tool.LASSO):
            self._set_tool(Tool.OUTLINE)
        self._prepare_timer.start()

    def _set_tool(self, kind: Tool) -> None:
        self._tool.choose(kind)
        self._tools.show_tool(kind)

    def _hold(self, code: int | None) -> None:
        self.held = code
        self._keys.allow_accept(self, code is not None)
        if code is not None:
            legend = self._session.info.legend
            text = tr("Not saved yet. Look at the outline, then press {key} again or {enter} to make it {name}.")
            key = self._keys.text(f"class_{legend.codes.index(code)}")
            self.said.emit(text.format(key=key, enter=self._keys.text("accept"), name=legend.name_of(code)))

    def _drop_held(self) -> None:
        if self.held is not None:
            self.said.emit(tr("The last outline was not saved."))
        self._hold(None)
        self._revealed = None

    def _update(self) -> None:
        """Show the selection after its parts or its options have changed."""
        builder = self.builder
        if not builder.selection.parts:
            self._hold(None)
        wkb = builder.selection.combined(figures.overlay)
        self._tool.takes_wheel = self._tool.has_line or builder.last is not None
        waiting = [part.point for part in builder.selection.parts if part.point and part.choice.current is None]
        self._canvas.select(geometry_of(wkb) if wkb else QgsGeometry(), waiting)
        self._measure()

    def _measure(self) -> None:
        """Work out what the selection would change, and show that on the canvas and in the bar."""
        shape, tools, builder = self._canvas.selection, self._tools, self.builder
        if tools.follows_click:
            tools.show_class(self._class_under_click() if shape else None)
        self.effect = self._previews.show_selection(tools.only, tools.replacing)
        if not shape:
            is_empty = builder.missed or (builder.selection.parts and not builder.selection.waiting)
            text = tr("Nothing is selected.") if is_empty else tr("Outlining…") if builder.last else ""
            self._bar.display(text, "", "", can_step=False)
            return
        self._bar.display(
            effect_text(self._session, self.effect, tools.replacing),
            warning_text(self._session, self.effect),
            outline_text(self._session, builder, self._tool),
            self._tool.takes_wheel,
        )

    def _class_under_click(self) -> int | None:
        """Return the code of the class at the first click, or of the commonest class in a drawn shape or a box."""
        codes, point = self._session.info.legend.codes, self.builder.selection.first_click
        if point and (found := self._canvas.class_at(point)):
            return codes[found[1]]
        effect = self._previews.measure(self._canvas.selection, None)
        return codes[int(effect.counts.argmax())] if effect and effect.counts.any() else None

    def _report(self, error: MapTriageError | None) -> None:
        """Say why the photo gave no outline. A review without an engine is not told so at every click."""
        if error is None:
            self._message_bar.withdraw("outlines")
        elif error.code == "server_died":
            text = tr("The engine stopped, so the click selected the map's object. The next click starts it again.")
            self._message_bar.post("outlines", text)
        elif error.code in ("no_engine", "engine_start"):
            if self.held is None:
                self.said.emit(tr("Without the engine, a click selects the map's object."))
        elif error.code != "nothing_there":
            self._message_bar.post("sam" if error.code == "sam_unusable" else "outlines", error)
