"""Gives the launch sites of one or more files to the kernels that they mean."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ldslower.builds.host.folding import prepared
from ldslower.builds.host.sites import Site, sites_in
from ldslower.builds.host.stubs import Stub, is_stub, stubs_in
from ldslower.ir.module import Module
from ldslower.simulate.launch import Argument, Launch

Launches = dict[str, list[Launch]]
"""By the kernel's symbol in the device code."""


@dataclass(frozen=True)
class HostCode:
    """What the host side of one file says about kernels."""

    stubs: tuple[Stub, ...] = ()
    sites: tuple[Site, ...] = ()


def read_host(text: str, optimise: Callable[[str], str]) -> HostCode:
    """`text` is the module as the front end made it, and `optimise` runs the compiler's optimiser on a module."""
    module = Module(text)
    if not any(is_stub(name) or "Launch" in name for name in module.functions):
        return HostCode()
    stubs = tuple(stubs_in(module))
    folded = Module(optimise(prepared(module)))
    return HostCode(stubs, tuple(sites_in(folded, {stub.handle for stub in stubs})))


def launches_by_file(files: Sequence[HostCode]) -> list[Launches]:
    """For each file, the launches of the kernels that it defines."""
    definitions = defaultdict[str, list[tuple[int, Stub]]](list)
    for index, file in enumerate(files):
        for stub in file.stubs:
            definitions[stub.name].append((index, stub))
            definitions[stub.handle].append((index, stub))
    launches: list[Launches] = [{} for _ in files]
    for index, file in enumerate(files):
        for site in file.sites:
            candidates = definitions[site.symbol]
            meant = [(owner, stub) for owner, stub in candidates if owner == index]
            visible = [(owner, stub) for owner, stub in candidates if not stub.is_local]
            # A file that only declares a template relies on an explicit instance, since an implicit one may be dropped.
            meant = meant or [(owner, stub) for owner, stub in visible if not stub.is_implicit] or visible
            # A project's programs may each have a kernel of this name, and only their links say which one is meant.
            for owner, stub in meant:
                launch = _renumbered(site.launch, stub) if len(meant) == 1 else Launch()
                launches[owner].setdefault(stub.kernel, []).append(launch)
    return launches


def _renumbered(launch: Launch, stub: Stub) -> Launch:
    new = {Argument(parameter): Argument(position) for parameter, position in stub.positions.items()}
    return replace(
        launch,
        arguments=tuple((new[old], bits) for old, bits in launch.arguments if old in new),
        limits=tuple((new[old], least, most) for old, least, most in launch.limits if old in new),
        doubted=frozenset(new[old] for old in launch.doubted if old in new),
    )
