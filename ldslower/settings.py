"""The options, sorted by the step that reads them.

`Options` is one flat list, as the command line is. Each step gets only its own record, so its signature shows what can
change its result.
"""

from dataclasses import dataclass

from ldslower.options import Options, Strategy


@dataclass(frozen=True)
class Summarizing:
    """What changes a module's summary."""

    distribute: bool
    super_align: bool
    promote: bool
    overlay: bool

    @staticmethod
    def of(options: Options) -> "Summarizing":
        return Summarizing(options.distribute, options.super_align, options.promote, options.overlay)


@dataclass(frozen=True)
class Planning:
    """What changes the addresses in a linked program."""

    strategy: Strategy
    super_align: bool
    promote: bool
    overlay: bool

    @staticmethod
    def of(options: Options) -> "Planning":
        return Planning(options.strategy, options.super_align, options.promote, options.overlay)

    @property
    def allows_llvms_layout(self) -> bool:
        """Another strategy, or turning off super-alignment, asks for a layout that LLVM's pass would not make."""
        return self.strategy == "auto" and self.super_align


@dataclass(frozen=True)
class Judging:
    """What becomes of a layout once llc has measured it."""

    needs_gain: bool
    """Is a layout undone unless llc's figures are better with it? Whoever sets a limit wants ours in any case."""
    may_leave_to_llvm: bool
    """May the modules stay as they came, if our layout is worse or no better?"""

    @staticmethod
    def of(options: Options) -> "Judging":
        is_free = Planning.of(options).allows_llvms_layout and not options.always_lower
        return Judging(is_free and options.max_lds is None, is_free and not options.relayout)
