"""Genomes of every kind, and each registered operator with the settings that change what it does."""

from functools import cache
from typing import Literal, get_args, get_origin

import numpy as np

from app.config import RunConfig
from app.core.genomes import Bits, Integers, Permutation, Reals
from app.problems import PROBLEMS
from app.problems.regression.primitives import create_formula_genome


def create_genome_specs(length):
    lower_bounds = np.linspace(-3.3, 7.1, length)
    bounds = np.array([lower_bounds, lower_bounds + np.geomspace(0.01, 100, length)])
    return [Bits(length), Integers(length, -2, 4), Reals(length, bounds), Permutation(length)]


@cache
def get_genome_specs():
    """Return the basic genome kinds at edge-case lengths, and every other kind that a preset uses."""
    basic_specs = [genome for length in (1, 2, 3, 17) for genome in create_genome_specs(length)]
    basic_specs += [create_formula_genome(1, 0), create_formula_genome(3, 1), create_formula_genome(40, 4)]
    preset_specs = {}
    for kind, problem in PROBLEMS.kinds.items():
        for preset in problem.presets:
            genome = RunConfig.model_validate(
                {"problem": {"kind": kind}, "preset": preset.name}
            ).problem.genome
            preset_specs.setdefault(type(genome), genome)
    return basic_specs + [
        genome for kind, genome in preset_specs.items() if kind not in map(type, basic_specs)
    ]


def iter_variants(registry):
    """Yield each kind with its defaults, and with each alternative value of its enumerated settings."""
    for component in registry.kinds.values():
        yield component()
        for name, field in component.model_fields.items():
            if get_origin(field.annotation) is Literal:
                yield from (
                    component(**{name: choice})
                    for choice in get_args(field.annotation)
                    if choice != field.default
                )


def format_label(component):
    return "-".join(
        [component.kind, *(f"{k}={v}" for k, v in component.model_dump(exclude_defaults=True).items())]
    )


def get_compatible_genome_specs(operator):
    compatible_specs = [genome for genome in get_genome_specs() if operator.is_compatible(genome)]
    assert compatible_specs, f"{operator.kind} fits no genome"
    return compatible_specs


def find_genome_errors(genome, population):
    return [error for genes in population if (error := genome.get_validation_error(genome.to_json(genes)))]


def create_plan(**arrays):
    return {name: np.array(array) for name, array in arrays.items()}


def parse_digit_rows(*texts, dtype=np.int32, first_digit=0):
    """Parse rows of digits as genomes. `first` is the digit that represents allele 0."""
    return np.array([[int(digit) - first_digit for digit in text] for text in texts], dtype)


def format_digit_rows(population, first_digit=0):
    return ["".join(str(gene + first_digit) for gene in genes) for genes in population]
