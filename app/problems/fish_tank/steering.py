"""The steering genome: one weight per steering force, and two for swimming effort."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Genes, Genomes
from app.core.genomes import Reals
from app.core.random import RngState

# Per gene: its name, and the behaviour labels for large negative and large positive values.
TRAITS = (
    ("Approach", "flees", "chases"),
    ("Lunge", "shies away", "lunges"),
    ("Lead", "cuts behind", "aims ahead"),
    ("Sidestep", "lines up", "sidesteps"),
    ("Gather", "keeps apart", "gathers"),
    ("Align", "crosses", "aligns"),
    ("Avoid glass", "hugs the glass", "avoids the glass"),
    ("Cruise", "idles", "races"),
    ("Sprint", "brakes", "sprints"),
)
APPROACH, LUNGE, LEAD, SIDESTEP, GATHER, ALIGN, WALL_AVOIDANCE, CRUISE, SPRINT = range(len(TRAITS))
MAX_WEIGHT = 3.0
_INITIAL_SCALE, _BEHAVIOR_THRESHOLD = 0.05, 0.5


@dataclass(frozen=True)
class SteeringGenome(Reals):
    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        """Sample `count` genomes with near-zero weights, so that all behaviour has to evolve."""
        return super().sample_genomes(count, rng) * _INITIAL_SCALE


STEERING_GENOME = SteeringGenome(len(TRAITS), np.repeat([[-MAX_WEIGHT], [MAX_WEIGHT]], len(TRAITS), axis=1))


def describe_behavior(genes: Genes) -> str:
    dominant_genes = [
        gene for gene in np.argsort(-np.abs(genes))[:3] if abs(genes[gene]) >= _BEHAVIOR_THRESHOLD
    ]
    return ", ".join(TRAITS[gene][1 + (genes[gene] > 0)] for gene in dominant_genes) or "drifts"
