"""Operators and an algorithm of your own, for the built-in problems.

Try `evoscope serve --problems examples/operators.py`, and choose them in the form of any problem that they suit.
"""

import numpy as np

from app.own import algorithm, crossover, initialization, mutation, repair, selection, survival


@crossover(genomes="permutation")
def position_based(parent_a, parent_b, rng, fraction=0.5):
    """Keep a random fraction of one parent's positions, and fill the others in the mate's order."""
    is_kept = rng.random(len(parent_a)) < fraction
    children = []
    for own, mate in ((parent_a, parent_b), (parent_b, parent_a)):
        child = own.copy()
        child[~is_kept] = mate[~np.isin(mate, own[is_kept])]
        children.append(child)
    return children


@mutation(genomes="reals")
def cauchy_step(genes, rng, genome, scale=0.01):
    """Move one gene by a step that is usually short, and now and then very long."""
    index = rng.integers(len(genes))
    genes[index] += scale * (genome.high[index] - genome.low[index]) * rng.standard_cauchy()
    return genes.clip(genome.low, genome.high)


@selection
def shrinking_pool(fitness, count, rng, generation, half_life=50):
    """Draw parents uniformly from a pool of the fittest, which halves at regular intervals."""
    pool_size = max(2, round(len(fitness) / 2 * 0.5 ** (generation / half_life)))
    return rng.choice(np.argsort(-fitness, kind="stable")[:pool_size], count)


@survival
def best_distinct(parent_fitness, offspring_fitness, count, rng, genes):
    """Keep the fittest of parents and offspring, but put every duplicate last."""
    fitness = np.concatenate((parent_fitness, offspring_fitness))
    is_duplicate = np.ones(len(genes), bool)
    is_duplicate[np.unique(genes, axis=0, return_index=True)[1]] = False
    return np.lexsort((-fitness, is_duplicate))[:count]


@repair(genomes="bits")
def limit_ones(genes, rng, max_ones=10):
    """Clear random bits until at most `max_ones` are set."""
    ones = np.flatnonzero(genes)
    genes[rng.permutation(ones)[max_ones:]] = 0
    return genes


@initialization(genomes="reals")
def latin_hypercube(genome, count, rng):
    """Divide each gene's range into as many intervals as there are individuals, and use each interval once."""
    intervals = rng.permuted(np.tile(np.arange(count), (genome.length, 1)), axis=1).T
    fractions = (intervals + rng.random(intervals.shape)) / count
    return (genome.low + fractions * (genome.high - genome.low)).clip(genome.low, genome.high)


@algorithm(genomes="reals", title="Cross-entropy method")
class CrossEntropy:
    """Sample from a normal distribution, and move it towards the best samples."""

    def __init__(self, genome, rng, goal, samples=100, best_fraction=0.2, smoothing=0.5):
        self.genome, self.sign = genome, 1 if goal == "max" else -1
        self.samples, self.best_count, self.smoothing = (
            samples,
            max(2, int(best_fraction * samples)),
            smoothing,
        )
        self.mean, self.deviation = genome.sample(1, rng)[0], (genome.high - genome.low) / 2

    def ask(self, rng):
        genomes = rng.normal(self.mean, self.deviation, (self.samples, self.genome.length))
        return genomes.clip(self.genome.low, self.genome.high)

    def tell(self, genomes, values):
        best = genomes[np.argsort(-self.sign * values, kind="stable")[: self.best_count]]
        spread = np.sqrt(((best - self.mean) ** 2).mean(axis=0))
        self.mean += self.smoothing * (best.mean(axis=0) - self.mean)
        self.deviation += self.smoothing * (spread - self.deviation)
