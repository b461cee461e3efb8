import pytest

from app.config import Change, RunConfig, merge_settings
from app.lessons.catalog import COURSE_DIRECTORY, find_lessons, load_lesson
from app.lessons.reader_settings import restrict_change, restrict_config
from app.lessons.scene import Scene

RUN = {
    "problem": {"kind": "onemax", "length": 48},
    "algorithm": {"population": 20, "mutation": {"per_gene": 0.1}},
}


def request_config(scene, changes):
    requested = merge_settings(scene.configs[-1].to_json(), changes)
    return restrict_config(scene, RunConfig.model_validate(requested)).to_json()


@pytest.mark.parametrize("name", find_lessons([COURSE_DIRECTORY]))
def test_runs_of_course_are_unchanged(name):
    for step in load_lesson(find_lessons([COURSE_DIRECTORY])[name]).lesson.steps:
        for config in step.scene.configs:
            requested = RunConfig.model_validate(config.to_json())
            assert restrict_config(step.scene, requested).to_json() == config.to_json(), step.title


def test_other_problem_gives_run_of_step():
    scene = Scene(run=RUN, controls=["picture"])
    config = restrict_config(scene, RunConfig.model_validate({"problem": {"kind": "queens"}, "seed": 7}))
    assert config.to_json() == scene.configs[0].to_json() | {"seed": 7, "pace": None}


def test_rate_control_switches_unit():
    scene = Scene(run=RUN, controls=["algorithm.mutation.per_gene"])
    mutation = request_config(scene, {"algorithm": {"mutation": {"per_child": 0.5}}})["algorithm"]["mutation"]
    assert (mutation["per_gene"], mutation["per_child"]) == (None, 0.5)


def test_stop_control_keeps_other_criteria():
    scene = Scene(run=RUN | {"stop": {"generations": 50, "stall": 5}}, controls=["stop.stall"])
    stop = request_config(scene, {"stop": {"generations": 9999, "stall": None}})["stop"]
    assert (stop["generations"], stop["stall"]) == (50, None)


def test_changed_control_stays_on_last_variant():
    variants = {"A": {"algorithm": {"elites": 0}}, "B": {"algorithm": {"elites": 2, "population": 30}}}
    scene = Scene(run=RUN, compare=variants, controls=["algorithm.elites"])
    algorithm = request_config(scene, {"algorithm": {"elites": 0}})["algorithm"]
    assert (algorithm["population"], algorithm["elites"]) == (30, 0)


def test_malformed_change_is_ignored():
    scene = Scene(run=RUN, controls=["algorithm.mutation.per_gene"])
    assert restrict_change(scene, Change(algorithm={"mutation": 3}, seed=2), {}).model_fields_set == set()
