"""Collects the places at which the runs of a kernel could not see what happens to LDS."""

from ldslower.formats.lint import BlindSpot
from ldslower.ir.debuginfo import Locator
from ldslower.simulate.events import CutLoop, Unseen
from ldslower.simulate.simulator import Simulation


def blind_spots_of(simulation: Simulation, locator: Locator) -> tuple[BlindSpot, ...]:
    causes = {
        (event.site[0], event.cause if isinstance(event, Unseen) else "loop")
        for trace in simulation.traces
        for event in trace.events
        if isinstance(event, Unseen | CutLoop)
    }
    places = ((locator.position(instruction), cause) for instruction, cause in causes)
    return tuple(sorted({BlindSpot(place.file, place.line, place.column, cause) for place, cause in places}))
