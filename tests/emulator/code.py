"""A code object that is ready to run."""

from .decode import Decoder
from .faults import Race
from .image import load
from .launch import Launch, run_launch
from .schedule import ORDERS


class CodeObject:
    """`kernels` maps each name to its `image.Kernel`. No launch leaves anything behind for the next."""

    def __init__(self, path):
        self._image = load(path)
        self._decoder = Decoder(self._image.listing)
        self.kernels, self.processor = self._image.kernels, self._image.processor

    def parameters(self, kernel):
        """An `image.Parameter` for each argument that a launch must give."""
        return [parameter for parameter in self.kernels[kernel].parameters if not parameter.is_hidden]

    def run(self, kernel, arguments, group, grid=(1,), dynamic_lds=0, **options):
        """The options are the remaining fields of `launch.Launch`, such as `order`, `seed` and `only`."""
        launch = Launch(self.kernels[kernel], arguments, (*group, 1, 1)[:3], (*grid, 1, 1)[:3], dynamic_lds, **options)
        return run_launch(launch, self._image, self._decoder)

    def run_in_all_orders(self, kernel, *arguments, **options):
        """Each order also gets other garbage. Returns the first run, with the notes of all."""
        first, *others = (
            self.run(kernel, *arguments, order=order, seed=seed, **options) for seed, order in enumerate(ORDERS)
        )
        for order, other in zip(ORDERS[1:], others, strict=True):
            if other.contents != first.contents:
                raise Race(f"@{kernel} gives other results in the order '{order}' than in '{ORDERS[0]}'")
            first.notes.update(other.notes)
        return first
