"""The Teach page's texts that depend on its state: what to do next, what the engine does, and which samples are bad."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from ....engine.teaching.sample_set import Sample, SampleSet
from ...i18n import tr
from ...setup.server import ServerState
from ...widgets.basic import number, percent
from ...widgets.message_bar import MessageBar
from ..shortcuts import Shortcuts
from .preview import Place, Preview, PreviewClient


def hint_text(current: SampleSet, chosen: int, at_crosshair: bool, keys: Shortcuts) -> str:
    """Return what the user should do next."""
    if not current.classes:
        return tr("Type the name of each of your classes, or take them from a file, a layer's style or a model.")
    if at_crosshair:
        text = tr("Press the key of the class under the crosshair. {next} offers another place, and {escape} none.")
        return text.format(next=keys.text("next"), escape=keys.text("deselect"))
    if current.base is None and sum(map(bool, current.counts())) < 2:
        text = tr("Click or scribble on {name} in the photo. The map appears once two classes have samples.")
    else:
        text = tr("Click or scribble on {name} where the map misses it. A right click deletes a sample.")
    return text.format(name=current.classes[chosen].name)


def status_text(state: ServerState, client: PreviewClient) -> str:
    """Return what the engine is doing, or why the map is not whole."""
    if client.waiting and client.progress:
        step, fraction = client.progress
        step = step or tr("Preparing the photo")
        return f"{step}… {percent(fraction)}"
    if state in (ServerState.READY, ServerState.BUSY) and client.preview.limited:
        return tr("This far out, only a part of the view is mapped. Zoom in, or click elsewhere.")
    return state.text


def report_resolution(messages: MessageBar, asked: float | str | None, used: float | None) -> None:
    """Tell the user if the photos are not taught at the resolution that they chose."""
    messages.withdraw("teach_resolution")
    if used and isinstance(asked, (int, float)) and not math.isclose(asked, used, rel_tol=0.05):
        text = tr("Teaching and its map use pixels of {used} m, and not the {asked} m that you chose.")
        messages.post("teach_resolution", text.format(used=number(used, 2), asked=number(asked, 2)))


class BadSampleMessages:
    """Keeps the messages about unused and contradictory samples up to date. ``go_to`` brings a place into view."""

    def __init__(self, messages: MessageBar, go_to: Callable[[Place], None]) -> None:
        self._messages, self._go_to = messages, go_to
        self._reported: dict[str, list[Sample]] = {}

    def report(self, current: SampleSet, preview: Preview) -> None:
        """Post a message for each kind of bad sample, unless the user has been told of the same samples already."""
        unused = tr("The ringed samples of {names} lie where the photo has no data, so they teach nothing.")
        clash = tr("The ringed samples of {names} contradict each other where they meet. Right-click the wrong one.")
        kinds = ("teach_unused", preview.unused, unused), ("teach_contradictory", preview.contradictory, clash)
        for topic, listed, text in kinds:
            bad = [sample for sample in listed if sample in current.samples]
            if bad != self._reported.get(topic):
                self._reported[topic] = bad
                self._messages.withdraw(topic)
                if bad:
                    names = ", ".join(dict.fromkeys(sample.name for sample in bad))
                    show = partial(self._go_to, bad[-1].points[len(bad[-1].points) // 2])
                    self._messages.post(topic, text.format(names=names), (tr("Show"), show))
