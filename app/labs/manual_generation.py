"""A manual generation: the real operators apply a plan supplied by the user."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args

import numpy as np

from app.algorithms.add_ons.orders import GENE_ORDER, GeneOrders
from app.algorithms.genetic import Genetic
from app.algorithms.offspring import Trait, create_offspring
from app.analysis.population_table import Window
from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.recorder import TraceRecorder
from app.analysis.trace.serializer import MAX_GENES, MAX_ROWS, TraceSerializer
from app.core.arrays import Genomes, Plan
from app.core.component import ConfigModel, GenomeRows, define_setting
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.genomes import Genome, Permutation
from app.core.population import Population, concatenate_populations
from app.core.problem import EvaluationContext, Goal, Json, Problem, SearchProblem
from app.core.random import create_rng
from app.labs.placeholder_problem import Encoding, PlaceholderProblem
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover, NoCrossover
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation, NoMutation
from app.operators.plan import PlanField, declare_permutations
from app.operators.plan_parser import PlanParser
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.survival import SURVIVALS
from app.operators.survival.base import Survival
from app.operators.survival.generational import Generational
from app.problems import PROBLEMS

OPERATOR_STAGES = ("selection", "crossover", "mutation", "survival")
PARENTS_FIELD = PlanField("parents", "parent", content="adult", label="its number")


class ManualGenerationRequest(ConfigModel):
    help_text = (
        "Genomes, any of the operators of a generation, and a plan that replaces their random choices."
    )
    genomes: GenomeRows = define_setting(
        ..., "Genomes", "A list of genes for each parent.", min_length=1, max_length=MAX_ROWS
    )
    selection: Annotated[Selection, SELECTIONS] | None = define_setting(
        None, "Selection", "Without one, the plan's `parents` breed, or else everyone in turn."
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        NoCrossover(), "Crossover", "How parents combine."
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        NoMutation(), "Mutation", "How children change."
    )
    survival: Annotated[Survival, SURVIVALS] | None = define_setting(
        None, "Survivor selection", "Without one, all offspring survive."
    )
    elites: int = define_setting(
        0, "Elites", "How many of the best parents always survive.", ge=0, le=MAX_ROWS
    )
    plan: dict[str, Any] = define_setting({}, "Plan", "Lists such as `spins`, `cuts` and `sites`, by name.")
    first_index: Literal[0, 1] = define_setting(0, "First index", "What the plan's indices count from.")
    problem: Annotated[Problem, PROBLEMS] | None = define_setting(
        None, "Problem", "What gives genomes their values."
    )
    values: list[float | None] | None = define_setting(
        None, "Values", "The parents' objective values, if there is no problem.", max_length=MAX_ROWS
    )
    goal: Goal = define_setting("max", "Goal", "Whether more or less is better, where there is no problem.")
    encoding: Encoding | None = define_setting(
        None, "Encoding", "Where there is no problem. Left out, it is the narrowest that fits."
    )

    def parse_generation(self) -> ManualGeneration:
        """Validate this request and return arrays that are safe to pass to kernels. No kernel runs here."""
        problem = self.problem or self._infer_placeholder_problem()
        if problem.objective_space:
            raise FieldValidationError(
                "problem", "problem must have one objective, since these operators compare single values"
            )
        genome, size = problem.genome, len(self.genomes)
        self._check_operators(genome)
        _check_size_limits("genomes", size, genome)
        if max(map(len, self.genomes)) > genome.length:
            raise FieldValidationError(
                "genomes",
                f"A genome must have at most {genome.length:,} genes, got {max(map(len, self.genomes)):,}",
            )
        genomes = genome.parse_rows(self.genomes, "genomes")
        parser = PlanParser(self.plan, genome.length, {"adult": size}, self.first_index)
        with prefix_field_path("plan"):
            plans = self._parse_plans(parser, genome, size)
            parser.reject_unknown_names()
        return ManualGeneration(self, problem, genomes, plans)

    def _infer_placeholder_problem(self) -> SearchProblem:
        if not self.genomes[0]:
            raise FieldValidationError("genomes.0", "A genome needs at least one gene")
        _check_size_limits("genomes", len(self.genomes), Permutation(max(map(len, self.genomes))))
        encodings = [self.encoding] if self.encoding else get_args(Encoding)
        candidates = [
            PlaceholderProblem(encoding=candidate, example=self.genomes[0], goal=self.goal)
            for candidate in encodings
        ]
        parsable = [
            candidate
            for candidate in candidates
            if not any(map(candidate.genome.get_input_error, self.genomes))
        ]
        has_named_genes = any(isinstance(gene, str) for genes in self.genomes for gene in genes)
        # If no encoding parses, use the widest, whose validation error is reported.
        parsable = parsable or [candidates[-1 if has_named_genes or self.encoding else -2]]
        compatible = [
            candidate for candidate in parsable if self.crossover.supports_manual_plan(candidate.genome)
        ]
        return next(
            (candidate for candidate in compatible if self.mutation.supports_manual_plan(candidate.genome)),
            parsable[0],
        )

    def _check_operators(self, genome: Genome) -> None:
        for stage in OPERATOR_STAGES:
            if (operator := getattr(self, stage)) and not operator.supports_manual_plan(genome):
                raise FieldValidationError(
                    f"{stage}.kind", f"'{operator.kind}' does not fit these genomes ({genome.kind})"
                )
        if self.problem:
            for name in {"values", "goal", "encoding"} & self.model_fields_set:
                raise FieldValidationError(
                    name, f"{name} cannot be combined with problem, which determines it"
                )
        elif self.survival:
            raise FieldValidationError("problem", "survival requires a problem to evaluate the offspring")
        elif (self.selection or self.values is not None) and len(self.values or ()) != len(self.genomes):
            raise FieldValidationError(
                "values",
                f"Without a problem, values must have one entry per genome ({len(self.genomes)}), "
                f"got {len(self.values or ())}",
            )

    def _parse_plans(self, parser: PlanParser, genome: Genome, size: int) -> dict[str, Plan]:
        parents_field = replace(PARENTS_FIELD, default=range(size))
        selection_plan = parser.parse_fields(
            self.selection.declare_plan(genome) if self.selection else [parents_field]
        )
        name, parent_count = next((name, len(array)) for name, array in selection_plan.items())
        _check_size_limits(name, parent_count, genome)
        if not parent_count or (parent_count % 2 and not isinstance(self.crossover, NoCrossover)):
            raise FieldValidationError(name, f"{name} must select parents in pairs, got {parent_count}")
        parser.row_counts["pair"] = parent_count // 2
        crossover_plan = parser.parse_fields(self.crossover.declare_plan(genome))
        default_indices = range(parent_count) if self.crossover.get_offspring_per_pair() == 2 else None
        child_indices = parser.parse_fields(
            [PlanField("born", "offspring", content="parent", default=default_indices)]
        )["born"]
        if not len(child_indices) or (np.diff(child_indices) <= 0).any():
            raise FieldValidationError("born", "born must list at least one child index, in ascending order")
        plans = {"selection": selection_plan, "crossover": crossover_plan, "birth": {"born": child_indices}}
        plans["mutation"] = parser.parse_fields(self.mutation.declare_plan(genome))
        if self.mutation.carries_gene_order:
            orders = declare_permutations("orders", "adult", genome.length, default=range(genome.length))
            plans["adults"] = parser.parse_fields([orders])
        if self.elites > min(size, len(child_indices)):
            raise FieldValidationError(
                "born",
                f"elites must be at most the genome count ({size}) and child count ({len(child_indices)}), "
                f"got {self.elites}",
            )
        if self.survival and (self.survival.is_stochastic or "survivors" in self.plan):
            plans["survival"] = parser.parse_fields(
                [PlanField("survivors", "survivor", high=size + len(child_indices) - 1, content="index")]
            )
            _check_size_limits("survivors", len(plans["survival"]["survivors"]), genome)
        elif isinstance(self.survival, Generational) and len(child_indices) != size:
            raise FieldValidationError(
                "born" if "born" in self.plan else name,
                f"Generational replacement needs {size} children (one per genome), got {len(child_indices)}",
            )
        return plans


@dataclass(frozen=True)
class ManualGeneration:
    request: ManualGenerationRequest
    problem: SearchProblem
    genomes: Genomes
    plans: dict[str, Plan]


def apply_manual_plan(generation: ManualGeneration) -> Json:
    """Apply the plans of `generation` and return the serialised trace. Each child's `fault` is its error, or None."""
    request, problem, plans, observer = (
        generation.request,
        generation.problem,
        generation.plans,
        TraceRecorder(),
    )
    algorithm = Genetic.model_construct(
        elites=request.elites, **{stage: getattr(request, stage) for stage in OPERATOR_STAGES}
    )

    def evaluate_genomes(genomes: Genomes) -> Population:
        """Evaluate `genomes` as a generation 0, with random numbers that no run uses."""
        return algorithm.evaluate_offspring(problem, genomes, EvaluationContext(0, create_rng(-1, 1), {}))[1]

    genome, sign, population = problem.genome, problem.fitness_sign, evaluate_genomes(generation.genomes)
    if request.values is not None:
        population.values[:] = np.array(request.values, np.float64)
    rng = create_rng(0, 0)  # Sampled values are overridden by the manual plan, or unused.

    plan, parents = {}, plans["selection"].get("parents")
    if parents is None and request.selection:
        sampled_plan = request.selection.sample_plan(population.fitness, sign, 2, 0, rng)
        plan = sampled_plan | plans["selection"]
        parents = request.selection.apply_plan(plan, population.fitness, sign)
    assert parents is not None
    observer("selection", plan, parents)

    crossover, mutation, count = request.crossover, request.mutation, len(plans["birth"]["born"])
    traits: list[Trait] = []
    if "adults" in plans:
        ordered_population = population.with_columns({GENE_ORDER: plans["adults"]["orders"]})
        traits.append(GeneOrders(mutation, ordered_population, parents, observer))
    genomes, _ = create_offspring(
        genome, population, parents, count, crossover, mutation, rng, observer, traits, plans
    )

    errors = [genome.get_validation_error(genome.to_json(genes)) for genes in genomes]
    is_invalid = np.array([error is not None for error in errors])
    valid_genomes = np.where(is_invalid[:, None], population.genomes[0], genomes)
    children = evaluate_genomes(valid_genomes.copy())
    children.genomes[is_invalid], children.values[is_invalid], children.fitness[is_invalid] = (
        genomes[is_invalid],
        np.nan,
        np.nan,
    )
    observer("evaluation", {"fitness": children.fitness}, children.values)

    plan = plans.get("survival", {"survivors": len(population) + np.arange(len(children))})
    if request.survival and "survival" not in plans:
        if request.survival.uses_parentage:
            births = plans["birth"]["born"]
            valid_children = replace(children, genomes=valid_genomes)
            children = children.with_columns(
                request.survival.attach_parentage(genome, population, valid_children, parents, births).columns
            )
        plan = request.survival.sample_plan(population, children, sign, len(population), request.elites, rng)
    next_population: Population = concatenate_populations([population, children]).select_rows(
        plan["survivors"]
    )
    observer("survival", plan, next_population.genomes)

    payload = TraceSerializer(
        GenerationTrace(problem, algorithm, population, next_population, observer), Window()
    ).to_json()
    for child, error in zip(payload["children"], errors, strict=True):
        child |= {"valid": error is None, "fault": error}
    return payload


def _check_size_limits(field: str, row_count: int, genome: Genome) -> None:
    if row_count > MAX_ROWS or row_count * genome.length > MAX_GENES:
        raise FieldValidationError(
            field,
            f"{field} is limited to {MAX_ROWS:,} individuals and {MAX_GENES:,} genes, "
            f"got {row_count:,} and {row_count * genome.length:,}",
        )
