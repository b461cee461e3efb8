"""The picture of CMA-ES's distribution, and the worked steps of a generation."""

import numpy as np

from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.derivation import DerivationStep, Layer, Term, build_layer, format_gene_count
from app.core.population import Population
from app.operators.vectors.covariance import AGE, POPULATION, STEP_SIZE, Distribution

_DISPLAYED_SAMPLES = 100


def build_sample_diagram(distribution: Distribution, widths: Floats, genomes: Genomes) -> list[Layer]:
    """Return `genomes` and the `distribution` that they were drawn from. `widths` are the genes' ranges."""
    return [
        Layer("outline", "2 standard deviations", "change", _trace_ellipse(distribution, widths)),
        build_layer("dots", "offspring", "population", genomes[:_DISPLAYED_SAMPLES]),
        build_layer("dots", "mean", "change", distribution.mean),
    ]


def record_update(old: Distribution, new: Distribution, ranking: Indices, widths: Floats) -> Plan:
    """Return the plan of the stage in which the sample in the order `ranking` turned `old` into `new`."""
    return {
        "ranking": ranking,
        "means": np.array([old.mean, new.mean]),
        "step_sizes": np.array([old.scalars[STEP_SIZE], new.scalars[STEP_SIZE]]),
        "outlines": np.array([_trace_ellipse(old, widths), _trace_ellipse(new, widths)]),
        "is_updated": np.array(new is not old),
        "is_restarted": np.array(new.scalars[AGE] == 0),
    }


def explain_adaptation(parents: Population, model: Plan) -> DerivationStep:
    """Describe how `parents` changed the distribution. `model` is the result of `record_update`."""
    (old_mean, mean), (old_step_size, step_size) = model["means"], model["step_sizes"]
    better, worse = np.split(model["ranking"], [len(parents) // 2])
    if not model["is_updated"]:
        text = "The distribution is unchanged: its sample was cut short, or it cannot become narrower."
    elif model["is_restarted"]:
        text = (
            f"The search has converged or stalled, so it restarts at a random mean, with σ = {step_size:.3g}."
        )
    else:
        text = (
            f"The mean moves by a weighted average of the best {len(better):,} steps of {len(parents):,}. The "
            "covariance grows along those steps, and shrinks along the others. Comparing recent moves with a random "
            f"walk takes σ from {old_step_size:.3g} to {step_size:.3g}."
        )
    diagram = [
        Layer("outline", "old distribution", "muted", model["outlines"][0]),
        build_layer("dots", "worse half", "muted", parents.genomes[worse[:_DISPLAYED_SAMPLES]]),
        build_layer("dots", "better half", "best", parents.genomes[better[:_DISPLAYED_SAMPLES]]),
        build_layer("arrows", "move of the mean", "ink", old_mean, mean),
        Layer("outline", "new distribution", "change", model["outlines"][1]),
    ]
    terms = [
        Term("Old mean", old_mean, "muted"),
        Term("+ Move", mean - old_mean, "ink"),
        Term("= New mean", mean, "change"),
    ]
    return DerivationStep(text, terms, diagram)


def explain_sample(offspring: Population, model: Plan, plan: Plan, row: int) -> DerivationStep:
    """Describe how `row` of `offspring` was drawn, by the sampling `plan`, from the distribution in `model`."""
    mean, step, genes = plan["mean"][0], plan["steps"][row], offspring.genomes[row]
    is_mirrored = genes != mean + step
    mirror_text = (
        f" Beyond the bounds: {format_gene_count(is_mirrored)}, mirrored back." if is_mirrored.any() else ""
    )
    return DerivationStep(
        f"Child {row + 1} is the mean plus a step: standard normal noise z, turned and stretched by the covariance, "
        f"and scaled by σ = {model['step_sizes'][1]:.3g} of each range.{mirror_text}",
        [
            Term("Noise z", plan["normals"][row], "muted"),
            Term("Mean", mean, "change"),
            Term("+ Step", step, "ink"),
            Term(f"→ Child {row + 1}", genes, "good", is_mirrored),
        ],
        [
            Layer("outline", "2 standard deviations", "change", model["outlines"][1]),
            build_layer("dots", "offspring", "population", offspring.genomes[:_DISPLAYED_SAMPLES]),
            build_layer("arrows", "step", "ink", mean, mean + step),
            build_layer("rings", f"child {row + 1}", "good", genes),
        ],
    )


def _trace_ellipse(distribution: Distribution, widths: Floats) -> Floats:
    """Return points two standard deviations from the mean, in the first two genes. With one, trace its density."""
    scales = distribution.scalars[STEP_SIZE] * widths[:2]
    if len(widths) == 1:
        deviations = np.linspace(-2, 2, 49)
        genes = distribution.mean[0] + scales[0] * distribution.factor[0, 0] * deviations
        return np.column_stack(
            (genes, min(distribution.scalars[POPULATION], _DISPLAYED_SAMPLES) * np.exp(-(deviations**2) / 2))
        )
    angles = np.linspace(0, 2 * np.pi, 49)
    circle = 2 * np.column_stack((np.cos(angles), np.sin(angles)))
    return np.asarray(distribution.mean[:2] + scales * (circle @ distribution.factor[:2, :2].T))
