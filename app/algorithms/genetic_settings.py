"""The genetic algorithm's settings, with their defaults and the rules that relate them."""

from typing import Annotated, Self

from pydantic import model_validator

from app.algorithms.add_ons.catastrophe import PartialRestart
from app.algorithms.add_ons.constraint_handling import (
    CONSTRAINT_HANDLINGS,
    ConstraintHandling,
    FeasibilityFirst,
)
from app.algorithms.add_ons.fitness_sharing import FitnessSharing
from app.algorithms.add_ons.hypermutation import Hypermutation
from app.algorithms.add_ons.immigrants import RandomImmigrants
from app.algorithms.add_ons.initialization import (
    INITIALIZERS,
    ExplicitInitializer,
    Initializer,
    RandomInitializer,
)
from app.algorithms.add_ons.islands import Islands
from app.algorithms.add_ons.self_adaptation import SelfAdaptation
from app.algorithms.base import Algorithm, check_elites
from app.core.component import define_setting
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json, Problem, SearchProblem
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover
from app.operators.crossover.positional import TwoPoint
from app.operators.local_search import LOCAL_SEARCHES
from app.operators.local_search.base import LocalSearch, NoLocalSearch
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.genes import BitFlip
from app.operators.repair import REPAIRS
from app.operators.repair.base import NoRepair, Repair
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.tournament import Tournament
from app.operators.survival import SURVIVALS
from app.operators.survival.base import Survival
from app.operators.survival.generational import Generational


class GeneticSettings(Algorithm):
    population: int = define_setting(
        100,
        "Population",
        "The number of individuals in each generation.",
        ge=2,
        le=100_000,
        unit="individuals",
        basic=True,
    )
    elites: int = define_setting(
        1, "Elites", "The best few survive unchanged, so the best never gets worse.", ge=0, le=1000
    )
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Tournament(), "Selection", "How parents are chosen.", basic=True
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        TwoPoint(), "Crossover", "How parents are combined.", basic=True
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        BitFlip(), "Mutation", "How offspring change at random.", basic=True
    )
    local_search: Annotated[LocalSearch, LOCAL_SEARCHES] = define_setting(
        NoLocalSearch(), "Local search", "How offspring are improved before they are evaluated."
    )
    repair: Annotated[Repair, REPAIRS] = define_setting(
        NoRepair(), "Repair", "How each new genome is made feasible before it is evaluated."
    )
    survival: Annotated[Survival, SURVIVALS] = define_setting(
        Generational(), "Survivor selection", "Which individuals form the next generation."
    )
    constraint_handling: Annotated[ConstraintHandling, CONSTRAINT_HANDLINGS] = define_setting(
        FeasibilityFirst(), "Constraint handling", "How infeasible individuals compete.", basic=True
    )
    first_population: Annotated[Initializer, INITIALIZERS] = define_setting(
        RandomInitializer(), "Initialisation", "How generation 0 is created.", live=False
    )
    fitness_sharing: FitnessSharing | None = define_setting(
        None, FitnessSharing.title, FitnessSharing.help_text
    )
    islands: Islands | None = define_setting(None, Islands.title, Islands.help_text)
    catastrophe: PartialRestart | None = define_setting(None, PartialRestart.title, PartialRestart.help_text)
    self_adaptation: SelfAdaptation | None = define_setting(
        None, SelfAdaptation.title, SelfAdaptation.help_text
    )
    random_immigrants: RandomImmigrants | None = define_setting(
        None, RandomImmigrants.title, RandomImmigrants.help_text
    )
    hypermutation: Hypermutation | None = define_setting(None, Hypermutation.title, Hypermutation.help_text)

    def get_genome_counts(self) -> dict[str, int]:
        offspring_count = max(self.population, self.survival.get_offspring_count(self.population))
        return {
            "population": self.population,
            "survival": offspring_count,
            "crossover": offspring_count * 2 // self.crossover.get_offspring_per_pair(),
        }

    @classmethod
    def get_default_settings(cls, problem: SearchProblem) -> Json:
        return {
            "selection": {"kind": "tournament"},
            "crossover": {"kind": problem.genome.default_crossover},
            "mutation": {"kind": problem.genome.default_mutation},
            "survival": {"kind": "generational"},
        } | problem.get_default_operators()

    @classmethod
    def get_dependent_defaults(cls, raw_settings: Json) -> Json:
        raw_selection = raw_settings.get("selection")
        selection = (
            SELECTIONS.kinds.get(str(raw_selection.get("kind"))) if isinstance(raw_selection, dict) else None
        )
        if selection and selection.default_survival and "survival" not in raw_settings:
            return {"survival": {"kind": selection.default_survival}}
        raw_survival = raw_settings.get("survival")
        survival = (
            SURVIVALS.kinds.get(str(raw_survival.get("kind"))) if isinstance(raw_survival, dict) else None
        )
        if survival and survival.default_selection and "selection" not in raw_settings:
            return {"selection": {"kind": survival.default_selection}}
        return {}

    @classmethod
    def get_warmup_configs(cls) -> list[Json]:
        return [
            {"islands": {"interval": 1}, "catastrophe": {"stall": 1}, "self_adaptation": {}},
            {"selection": {"winner": "wheel", "epsilon": 0.1}},
            {"selection": {"kind": "roulette", "sampling": "universal"}},
            {"fitness_sharing": {}, "survival": {"kind": "crowding", "rule": "probabilistic"}},
        ]

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        choices = super().get_operator_choices(problem)
        if not problem.has_heuristic():
            choices["first_population"].remove("heuristic")
        if problem.relative:
            choices["local_search"] = ["none"]
        if problem.constrained:
            kinds = choices["local_search"]
            choices["local_search"] = [
                kind for kind in kinds if LOCAL_SEARCHES.kinds[kind].respects_constraints
            ]
        else:
            choices["constraint_handling"] = []
        return choices

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        if self.first_population.kind == "heuristic" and not problem.has_heuristic():
            raise FieldValidationError(
                "first_population.kind",
                "This problem has no heuristic; first_population.kind must be 'random' or 'given'",
            )
        if problem.relative:
            self._reject_absolute_value_features()
        if problem.constrained and not self.local_search.respects_constraints:
            kinds = " or ".join(map(repr, self.get_operator_choices(problem)["local_search"]))
            raise FieldValidationError(
                "local_search.kind",
                f"'{self.local_search.kind}' would ignore this problem's constraints; use {kinds}",
            )
        return super().resolve_defaults(problem)

    def _reject_absolute_value_features(self) -> None:
        for field, is_enabled, cause in (
            ("islands", self.islands, "islands cannot be compared; set islands to null"),
            ("catastrophe", self.catastrophe, "a stall cannot be detected; set catastrophe to null"),
            (
                "local_search.kind",
                self.local_search.kind != "none",
                "local search cannot compare moves; use 'none'",
            ),
        ):
            if is_enabled:
                raise FieldValidationError(
                    field, f"This problem's values are relative to one generation, so {cause}"
                )

    def check_initial_settings(self, problem: Problem) -> None:
        if isinstance(self.first_population, ExplicitInitializer):
            with prefix_field_path("first_population"):
                self.first_population.check_genomes(problem.genome, self.population)

    @model_validator(mode="after")
    def _check_population_size(self) -> Self:
        if self.islands:
            self.islands.check_capacity(self.population, self.elites)
        else:
            check_elites(self.elites, self.population)
        if self.fitness_sharing:
            self.fitness_sharing.check_capacity(
                self.population + self.survival.get_offspring_count(self.population)
            )
        return self
