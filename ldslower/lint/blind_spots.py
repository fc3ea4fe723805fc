"""Collects the places at which the runs of a kernel could not see what happens to LDS."""

from ldslower.formats.lint import BlindSpot
from ldslower.ir.debuginfo import Locator
from ldslower.lint.places import path_of
from ldslower.simulate.events import CutLoop, Unseen
from ldslower.simulate.simulator import Simulation


def blind_spots_of(simulation: Simulation, locator: Locator) -> tuple[BlindSpot, ...]:
    causes = {
        (event.site, event.cause if isinstance(event, Unseen) else "loop")
        for trace in simulation.traces
        for event in trace.events
        if isinstance(event, Unseen | CutLoop)
    }
    places = ((path_of(site, locator)[0], cause) for site, cause in causes)
    return tuple(sorted({BlindSpot(place.file, place.line, place.column, cause) for place, cause in places}))
