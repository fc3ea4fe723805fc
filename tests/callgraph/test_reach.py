"""What `Reach` builds once for all nodes agrees with a search from each."""

from random import Random

import networkx
import pytest

from ldslower.callgraph.reach import Reach


@pytest.mark.parametrize(("count", "trials"), [(3, 50), (14, 100), (300, 2)])
def test_reach_agrees_with_a_search(count, trials):
    """The largest graphs have sets that are linked rather than copied. All have cycles, in which the order matters."""
    random = Random(count)
    for _ in range(trials):
        edges = {
            node: [random.randrange(node - 3, count) % count for _ in range(random.randint(0, 3))]
            for node in range(count)
        }
        graph, marked = networkx.DiGraph(edges), {node for node in edges if node % 2}
        reach = Reach(graph, marked)
        for node in edges:
            below = networkx.descendants(graph, node) | {node}
            assert (reach.below([node]), reach.of([node])) == (below, below & marked)
            assert reach.above([node]) == networkx.ancestors(graph, node) | {node}
            assert (node in reach.recursive) == (node in reach.below(edges[node]))


def test_a_node_outside_the_graph_reaches_itself():
    reach = Reach(networkx.DiGraph([(1, 2)]), {3})
    assert reach.of([3]) == reach.below([3]) == reach.above([3]) == {3}
    assert reach.parents(3) == {}
