"""Our few graph walks agree with networkx."""

from random import Random

import networkx

from ldslower.callgraph.reach import Reach
from ldslower.graphs import immediate_dominators, strong_components


def random_graphs():
    random = Random(0)
    for _ in range(300):
        count = random.randint(1, 14)
        edges = {node: [random.randrange(count) for _ in range(random.randint(0, 3))] for node in range(count)}
        yield edges, networkx.DiGraph(edges)


def test_components_and_dominators():
    for edges, graph in random_graphs():
        expected = networkx.strongly_connected_components(graph)
        assert sorted(map(sorted, strong_components(edges))) == sorted(map(sorted, expected))
        dominators = networkx.immediate_dominators(graph, 0)
        assert immediate_dominators(0, edges) == {node: found for node, found in dominators.items() if node != 0}


def test_reach():
    for edges, graph in random_graphs():
        marked = {node for node in edges if node % 2}
        reach = Reach(edges, marked)
        for node in edges:
            below = networkx.descendants(graph, node) | {node}
            assert (reach.below([node]), reach.of([node])) == (below, below & marked)
            assert reach.above([node]) == networkx.ancestors(graph, node) | {node}
            assert (node in reach.recursive) == (node in reach.below(edges[node]))
