"""Run every step of the built-in course, and check its claim."""

import re

import pytest

from app.labs import bandit
from app.lessons.catalog import COURSE_DIRECTORY, find_lessons, load_lesson
from app.lessons.verification import evaluate_step

ENTRIES = {name: load_lesson(file) for name, file in find_lessons([COURSE_DIRECTORY]).items()}
STEPS = {
    f"{name}#{number}": step
    for name, entry in ENTRIES.items()
    for number, step in enumerate(entry.lesson.steps if entry.lesson else [], 1)
    if step.scene.configs or step.scene.figure
}
EXTRA_SEED_COUNT = 4


def test_every_lesson_parses():
    assert len(ENTRIES) >= 10
    assert [entry.error for entry in ENTRIES.values() if entry.error] == []


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_step_claim_holds(step):
    assert step.claim or step.scene.figure.kind == "bandit"  # The bandit's outcome depends on user input.
    result = evaluate_step(step)
    assert result["holds"], f"{step.claim.source}, with {result['numbers']}"
    assert None not in result["numbers"]
    assert len(result["numbers"]) == len(re.findall("<output>", step.reveal))
    assert bool(step.scene.question) == bool(step.scene.answer)


@pytest.mark.parametrize("name", [name for name, step in STEPS.items() if step.scene.configs])
def test_claim_holds_for_other_seeds(name):
    """Claims must not depend on rounding, which differs between processors and acts like a different seed."""
    claim_results = [
        evaluate_step(STEPS[name], seed_offset)["holds"] for seed_offset in range(1, EXTRA_SEED_COUNT + 1)
    ]
    assert sum(claim_results) >= EXTRA_SEED_COUNT - 1


def test_bandit_seed_makes_worse_arm_lead():
    (figure,) = [step.scene.figure for step in STEPS.values() if not step.claim]
    exploration_pulls = 10 * [0] + 10 * [1]
    left, right = (
        arm["coins"] for arm in bandit.compute_game_state(figure.request.seed, exploration_pulls)["arms"]
    )
    leader = int(right > left)
    probabilities = bandit.compute_game_state(figure.request.seed, exploration_pulls + 80 * [leader])[
        "verdict"
    ]["chances"]
    assert left != right
    assert probabilities[leader] < probabilities[1 - leader]
