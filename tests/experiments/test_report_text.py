"""The sentences, notes and variant names of an experiment's report."""

import pytest

from app.analysis.experiments.caveats import list_caveats
from app.analysis.experiments.report_text import describe_test_result
from app.analysis.experiments.trials import Sample, Trial
from app.experiments.design import Design
from app.experiments.models import Setup

BASE = {"problem": {"kind": "onemax"}, "stop": {"target": 100, "generations": 9}}


def build_samples(*trial_lists):
    design = Design.model_validate({"base": BASE, "variants": {"a": {}, "b": {}}})
    return list(
        map(Sample, Setup.from_design(design, lambda _config: None).variants, trial_lists, strict=True)
    )


@pytest.mark.parametrize("measure", ["evaluations", "value"])
def test_median_is_rounded_half_up_like_the_table(measure):
    samples = build_samples(
        *([Trial(n, 1.0, n, n, 5, stop_reason="target") for n in (low, low + 1)] for low in (1940, 2500))
    )
    text = describe_test_result(*samples, {"measure": measure, "p_holm": 0.3, "significant": False})
    assert "is 1,941" in text
    assert "against 2,501" in text


@pytest.mark.parametrize(("instant_count", "expected_count"), [(1, 0), (7, 1)])
def test_runs_that_end_in_generation_0_get_a_note(instant_count, expected_count):
    trials = [
        Trial(seed, 1.0, 100, 50, int(seed >= instant_count), stop_reason="target") for seed in range(10)
    ]
    caveats = list_caveats(build_samples(trials, trials), "evaluations", 10)
    texts = [caveat["text"] for caveat in caveats if caveat["kind"] == "instant"]
    assert len(texts) == expected_count
    assert all(text.startswith("14 of 20 runs reached the target in generation 0") for text in texts)


def test_axis_labels_name_the_variants():
    axis = {"setting": "algorithm.mutation.per_gene", "values": [0.1, 0.2], "label": "Mutation per gene"}
    design = Design.model_validate({"base": BASE, "sweep": [axis | {"labels": ["low", "high"]}]})
    assert [draft.name for draft, _ in design.generate_configs()] == [
        "Mutation per gene low",
        "Mutation per gene high",
    ]
