"""No edit is lost in silence."""

from itertools import permutations

import pytest

from ldslower import LowerError
from ldslower.ir.splice import Edit, Rank, splice

TEXT = "a (b c) d"


def spliced(edits):
    return "".join(splice(TEXT, 0, len(TEXT), edits))


@pytest.mark.parametrize(
    "edits",
    [
        [Edit(3, 4, "x"), Edit(3, 4, "y")],
        [Edit(3, 4, ""), Edit(3, 4, "y")],
        [Edit(2, 7, "x", discards=True), Edit(2, 7, "y", discards=True)],
        [Edit(2, 7, "x"), Edit(3, 4, "y")],
        [Edit(2, 7, "x"), Edit(4, 4, "y")],
        [Edit(2, 6, ""), Edit(5, 9, "")],
    ],
)
def test_overlapping_edits_are_refused(edits):
    for order in permutations(edits):
        with pytest.raises(LowerError, match="line 1"):
            spliced(order)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([Edit(3, 4, "x"), Edit(3, 4, "x")], "a (x c) d"),
        ([Edit(2, 8, ""), Edit(2, 3, "["), Edit(4, 4, ", align 4", Rank.PROPERTY)], "a d"),
        ([Edit(2, 7, "x", discards=True), Edit(3, 4, "y")], "a x d"),
        ([Edit(2, 8, ""), Edit(3, 3, "new ")], "a new d"),
    ],
)
def test_a_repeated_edit_and_edits_inside_a_discarded_stretch(edits, expected):
    assert {spliced(order) for order in permutations(edits)} == {expected}
