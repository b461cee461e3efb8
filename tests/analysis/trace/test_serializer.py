"""The next generation is rebuilt from the serialised trace alone, for every operator and algorithm."""

import json
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.analysis.population_table import Window
from app.analysis.trace.serializer import TraceSerializer
from app.engine.serialization import encode_json
from app.labs.manual_generation import ManualGenerationRequest, apply_manual_plan
from app.representations.move_sequence import STAY
from tests.support.traces import ONEMAX_PROBLEM, TRACE_CONFIGS, iter_traces


def serialize_trace(trace, **window):
    return json.loads(encode_json(TraceSerializer(trace, Window(**window)).to_json()))


def select_parent(selection_entry, parent_population, sign):
    """Return the parent that `selection_entry` selects, using an independent reference implementation."""
    if "entrants" in selection_entry:
        entrants = selection_entry["entrants"]
        if selection_entry.get("upsets"):
            return entrants[0]
        if "spins" not in selection_entry:
            return max(entrants, key=lambda entrant: sign * parent_population[entrant]["fitness"])
        cumulative_probabilities = list(
            accumulate(parent_population[entrant]["share"] for entrant in entrants)
        )
        return next(
            entry
            for entry, end in zip(entrants, cumulative_probabilities, strict=True)
            if end > selection_entry["spins"] * cumulative_probabilities[-1]
        )
    if "spins" in selection_entry:
        return next(
            individual["index"]
            for individual in parent_population
            if individual["slice_end"] > selection_entry["spins"]
        )
    return sorted(parent_population, key=lambda individual: -sign * individual["fitness"])[
        selection_entry["ranks"]
    ]["index"]


def rebuild_child(trace, child, parent_population):
    """Rebuild `child` by passing its plan to the manual generation of `/api/operators/apply`."""
    crossover_plan, mutation_plan = dict(child["plan"]["crossover"]), dict(child["plan"]["mutation"])
    parents, side = (
        [selection_entry["parent"] for selection_entry in child["plan"]["selection"]],
        crossover_plan.pop("side"),
    )
    for name in {"swaps", "scales" if "scales" in crossover_plan else "donors"} & set(crossover_plan):
        crossover_plan[name] = crossover_plan[name] + [0] * (
            trace.problem.genome.length - len(crossover_plan[name])
        )  # Padding.
    if "donors" in crossover_plan:  # Any individual can be a donor, so select all of them.
        parents += [*range(len(parent_population))] * 2
        crossover_plan["donors"] = [donor + 2 for donor in crossover_plan["donors"]]
    per_child_keys = ("donors", "scales", "preferences", "seeds")
    plan = {
        name: [entry] * (len(parents) if name in per_child_keys else len(parents) // 2)
        for name, entry in crossover_plan.items()
    }
    if "sources" in mutation_plan:
        plan |= {"mutants": [0], "sources": [mutation_plan["sources"]]}
    elif "positions" not in mutation_plan:
        plan |= {name: [entry] for name, entry in mutation_plan.items()}
    elif trace.algorithm.mutation.kind != "scramble":
        plan |= {"sites": [[0, position] for position in mutation_plan.pop("positions")]} | mutation_plan
    plan.pop("rates", None)
    if "genotype" in child:
        plan["orders"] = [
            [position for position, _ in individual["genotype"]] for individual in parent_population
        ]
    exercise = ManualGenerationRequest(
        problem=trace.problem,
        genomes=[individual["genome"] for individual in parent_population],
        crossover=trace.algorithm.crossover,
        mutation=trace.algorithm.mutation,
        plan=plan | {"parents": parents, "born": [side]},
    )
    return apply_manual_plan(exercise.parse_generation())["children"][0]


def get_mutated_genes(child):
    return child.get("unreplaced", child.get("mutated", child["genome"]))


def apply_local_search(trace, child):
    genome, plan = trace.problem.genome, child["plan"]["local_search"]
    arrays = {name: np.array([entry], np.uint64 if name == "seeds" else None) for name, entry in plan.items()}
    if plan.get("improved") is False:
        return child["mutated"]
    genes = genome.from_json([child["mutated"]])
    trace.algorithm.local_search.apply_plan(arrays | {"climbers": np.array([0])}, trace.problem, genes)
    return genome.to_json(genes[0])


def get_survivors(trace_json):
    parent_population, children = trace_json["adults"], trace_json["children"]
    return [
        parent_population[entry["adult"]] if "adult" in entry else children[entry["child"]]
        for entry in trace_json["survivors"]
    ]


@pytest.mark.parametrize(
    "name", [name for name, setup in TRACE_CONFIGS.items() if "kind" not in setup["algorithm"]]
)
@settings(max_examples=2)
@given(seed=st.integers(0, 2**53 - 1))
def test_serialized_plans_reproduce_next_generation(name, seed):
    for trace in iter_traces(TRACE_CONFIGS[name], seed, generation_count=2):
        trace_json = serialize_trace(trace)
        parent_population, sign = trace_json["adults"], 1 if trace_json["fitness_goal"] == "max" else -1
        for child in trace_json["children"]:
            if not child["parents"]:
                continue
            for selection_entry in child["plan"]["selection"]:
                assert select_parent(selection_entry, parent_population, sign) == selection_entry["parent"]
            rebuilt = rebuild_child(trace, child, parent_population)
            assert rebuilt["crossed"] == child["crossed"]
            assert rebuilt["genome"] == get_mutated_genes(child)
            if child["plan"].get("immigration") == {"replaced": False}:
                assert child["unreplaced"] == child.get("mutated", child["genome"])
            assert rebuilt.get("genotype") == child.get("genotype")
            if "mutated" in child:
                assert apply_local_search(trace, child) == child["genome"]
        genomes = [trace.problem.genome.to_json(genes) for genes in trace.after.genomes]
        assert [entry["genome"] for entry in get_survivors(trace_json)] == genomes


@pytest.mark.parametrize("name", TRACE_CONFIGS)
def test_donors_and_source_positions_cover_every_gene(name):
    for trace in iter_traces(TRACE_CONFIGS[name], generation_count=2):
        trace_json, kind = serialize_trace(trace), trace.problem.genome.kind
        for child in trace_json["children"]:
            parents = [trace_json["adults"][parent]["genome"] for parent in child["parents"]]
            if kind == "tree":  # A graft shifts the nodes, and may bring one that was there before.
                gene_donors = zip(child["crossed"], child["donors"], strict=True)
                assert all(gene in parents[donor] for gene, donor in gene_donors)
                gene_sources = zip(child["genome"], child["places"]["mutation"], strict=True)
                assert all(
                    source_index == -1 or gene == child["crossed"][source_index]
                    for gene, source_index in gene_sources
                )
                continue
            if "crossover" in child["plan"] and kind not in ("permutation", "tour", "giant_tour"):
                padded = [genes + [STAY] * len(child["crossed"]) for genes in parents]
                for position, (gene, donor) in enumerate(zip(child["crossed"], child["donors"], strict=True)):
                    assert donor == -1 or padded[donor][position] == gene
            if "mutation" in child["places"] and kind != "tour":
                old, new = (
                    child["crossed"] + [STAY] * trace.problem.genome.length,
                    get_mutated_genes(child),
                )
                for position, (gene, source_index) in enumerate(
                    zip(new, child["places"]["mutation"], strict=True)
                ):
                    assert gene != old[position] if source_index == -1 else gene in (old[source_index], STAY)
        if trace.algorithm.kind != "sahc":  # SAHC may apply a move evaluated in an earlier generation.
            assert [entry["value"] for entry in get_survivors(trace_json)] == trace.after.values.tolist()
            genomes = [trace.problem.genome.to_json(genes) for genes in trace.after.genomes]
            assert [entry["genome"] for entry in get_survivors(trace_json)] == genomes


@pytest.mark.parametrize("name", ["edge_assembly-tsp", "local_search-tsp"])
def test_edge_exchange_plan_reproduces_child_tour(name):
    def to_edge_set(pairs):
        return set(map(frozenset, pairs))

    def get_tour_edges(tour):
        return to_edge_set(zip(tour, np.roll(tour, 1).tolist(), strict=True))

    trace_json = serialize_trace(
        next(iter_traces(TRACE_CONFIGS[name] | {"problem": {"kind": "tsp", "cities": 80}}))
    )
    plans = [
        child["plan"].get("crossover") or child["plan"]["local_search"] for child in trace_json["children"]
    ]
    assert any(plan["added"] for plan in plans)
    for child, plan in zip(trace_json["children"], plans, strict=True):
        parent = trace_json["adults"][child["parents"][0]]["genome"]
        assert get_tour_edges(parent) - to_edge_set(plan["removed"]) | to_edge_set(
            plan["added"]
        ) == get_tour_edges(child["genome"])


def test_window_contains_same_children_and_their_parents():
    algorithm = {"population": 3000, "crossover": {"kind": "uniform"}, "mutation": {"per_gene": 0.3}}
    trace = next(iter_traces({"problem": ONEMAX_PROBLEM, "algorithm": algorithm}))
    full_window, partial_window = (
        serialize_trace(trace, first=2500),
        serialize_trace(trace, first=2990, count=4, first_gene=5, genes=3),
    )
    assert (
        len(serialize_trace(trace)["children"]),
        len(full_window["children"]),
        partial_window["sizes"]["children"],
    ) == (
        2000,
        500,
        3000,
    )
    parent_population = {individual["index"]: individual for individual in partial_window["adults"]}
    assert len(parent_population) < 2100
    for full_child, windowed_child in zip(
        full_window["children"][490:494], partial_window["children"], strict=True
    ):
        assert [windowed_child[name] for name in ("genome", "crossed", "donors")] == [
            full_child[name][5:8] for name in ("genome", "crossed", "donors")
        ]
        assert windowed_child["plan"]["crossover"]["swaps"] == full_child["plan"]["crossover"]["swaps"][5:8]
        assert windowed_child["plan"]["mutation"]["positions"] == [
            p for p in full_child["plan"]["mutation"]["positions"] if 5 <= p < 8
        ]
        for parent in windowed_child["parents"]:
            assert parent_population[parent]["genome"] == trace.before.genomes[parent, 5:8].tolist()
