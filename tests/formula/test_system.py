import numpy as np
import pytest

from app.formula.program import evaluate_program
from app.formula.system import compile_system
from app.problems.multiobjective.function import MultiObjectiveFunction


def evaluate(programs, point):
    return [evaluate_program(np.array([point], float), tuple(program))[0] for program in programs]


def test_lines_share_their_variables():
    system = compile_system("min cost = x2\r\n\r\nmax (x1 - 1)^2\n x3 + x1 \nmax(x1, x2)")
    assert (system.variables, system.names) == (["x1", "x2", "x3"], ["cost", "f2", "f3", "f4"])
    assert system.goals == ["min", "max", "min", "min"]
    assert evaluate(system.objectives, [4, 5, 6]) == [5, 9, 10, 5]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x + y <= 3", [6]),
        ("subject to x + y ≥ 3", [-6]),
        (r"s.t. x \geq 2y", [6]),
        (r"\left(x + 1\right) \le y", [0]),
        ("1 < x <= y", [-3, -1]),
    ],
)
def test_constraint_is_positive_where_violated(line, expected):
    assert evaluate(compile_system(f"x\ny\n{line}").constraints, [4, 5]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x\n\nsin(y", "Line 3: "),
        ("x1\nx3", "Line 2: There is no x2"),
        ("x\ny\nx = 1", "Line 3: x is a variable"),
        ("x\ny\nx <=", "Line 3: "),
        ("min x <= 3\ny", "Line 1: An objective has no conditions"),
        ("1\n2", "needs a variable"),
    ],
)
def test_error_names_the_line(text, message):
    with pytest.raises(ValueError, match=message):
        compile_system(text)


def test_problem_takes_a_list_of_lines_with_several_objectives():
    problem = MultiObjectiveFunction(expressions=["min x", "max x"], bounds=[[0, 10]])
    assert (problem.expressions, problem.constrained) == ("min x\nmax x", False)
    assert problem.objective_space.reference_point == pytest.approx([11, -1], abs=0.1)
    with pytest.raises(ValueError, match="2 to 15 objectives, one on each line, got 1"):
        MultiObjectiveFunction(expressions="min x\nx <= 1")
