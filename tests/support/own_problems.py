"""Loading and running a custom problem in process."""

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.own.adapter import create_problem_class
from app.own.file import inspect_problem_file
from app.own.registry import ProblemFileRegistry

SOURCE_HEADER = "import random, sys\nimport numpy as np\nfrom app.own import *\n"


def load_problem(source, path="mine.py", **settings):
    file = inspect_problem_file(path, SOURCE_HEADER + source)
    ProblemFileRegistry().activate_file(file)
    return create_problem_class(file, file.declarations[0].kind)(**settings)


def run_problem(problem, algorithm=None, generations=3):
    config = {
        "problem": problem,
        "algorithm": algorithm or {},
        "seed": 1,
        "stop": {"generations": generations},
    }
    return advance_run(RunConfig.model_validate(config), None, SliceBudget())
