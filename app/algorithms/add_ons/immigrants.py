"""Random immigrants (Grefenstette 1992), which keep a population diverse in a changing environment."""

import numpy as np

from app.algorithms.base import StageObserver
from app.core.arrays import Genomes
from app.core.component import ConfigModel, define_setting
from app.core.genomes import Genome
from app.core.random import RngState, draw_bernoulli
from app.operators.plan import PlanField

IMMIGRATION_STAGE = "immigration"
IMMIGRATION_FIELDS = (PlanField("replaced", "offspring", np.bool_),)


class RandomImmigrants(ConfigModel):
    title = "Random immigrants"
    help_text = "In every generation, random individuals replace some of the offspring."

    rate: float = define_setting(
        0.2,
        "Replacement rate",
        "The probability that a random individual replaces an offspring.",
        ge=0,
        le=1,
        unit="per child",
        basic=True,
    )

    def replace_offspring(
        self, genome: Genome, genomes: Genomes, rng: RngState, observer: StageObserver
    ) -> None:
        """Overwrite each row of `genomes` with a random `genome`, with probability `rate`."""
        is_replaced = draw_bernoulli(rng, len(genomes), self.rate)
        if count := int(np.count_nonzero(is_replaced)):
            genomes[is_replaced] = genome.sample_genomes(count, rng)
        observer(IMMIGRATION_STAGE, {"replaced": is_replaced}, genomes)
