import asyncio
from dataclasses import replace

import pytest

from app.analysis.experiments.trials import Trial
from app.experiments import report
from app.experiments.analysis import run_tests
from app.experiments.design import Design
from app.experiments.models import Setup, Summary

DESIGN = {
    "base": {"problem": {"kind": "onemax"}, "stop": {"generations": 1}},
    "variants": {"a": {}, "b": {}},
    "repeats": 5,
    "seed": 0,
}


class RecordingPool:
    def __init__(self, outage_message=None, is_stuck=False):
        self.outage_message, self.is_stuck, self.tasks = outage_message, is_stuck, []

    async def submit_task(self, task, *args, **_options):
        self.tasks.append(task)
        if self.is_stuck:
            await asyncio.Event().wait()
        return task(*args)


@pytest.mark.parametrize(
    ("options", "expected_calls"), [({}, 1), ({"outage_message": "No cluster."}, 0), ({"is_stuck": True}, 1)]
)
def test_significance_tests_run_once_in_worker_or_fall_back_to_thread(monkeypatch, options, expected_calls):
    monkeypatch.setattr(report, "_WORKER_TIMEOUT_SECONDS", 0.01)
    design, pool = Design.model_validate(DESIGN), RecordingPool(**options)
    setup = Setup.from_design(design, lambda _config: None)
    summary = replace(Summary.from_design(design, setup, "host"), done=10)
    trials = [{seed: Trial(seed, 1.0, offset + seed, 100) for seed in range(5)} for offset in (0.0, 5.0)]

    async def report_twice():
        reporter = report.Reporter(setup, pool)
        await reporter.get_report(summary, trials)
        return await reporter.get_report(replace(summary, status="finished"), trials)

    result = asyncio.run(report_twice())
    assert result.summary.status == "finished"
    assert result.results["comparison"]["tests"][0]["p"] == pytest.approx(2 / 252)
    assert pool.tasks == [run_tests] * expected_calls
