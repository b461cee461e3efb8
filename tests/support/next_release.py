"""Simulation of a later release: a server whose processes all run a patch before they start."""

from tests.support.server import Server

# Tournaments draw twice, so every later random number differs.
CHANGED_RNG_PATCH = """
from app.operators.selection import tournament

sample_entrants = tournament._sample_entrants
tournament._sample_entrants = lambda *arguments: (sample_entrants(*arguments), sample_entrants(*arguments))
"""
NEXT_RESULTS_VERSION_PATCH = """
from app.engine import provenance

provenance.RESULTS_VERSION += 1
"""
METRICS_PATCH = """
from app.algorithms.genetic import Genetic
from app.core.metrics import Metric
from app.problems.onemax import OneMax

ONES = Metric("ones", "Ones in the population", lambda state: state.population.genomes.sum(), "genes")
OneMax.get_metrics = lambda self: (ONES,)
Genetic.get_metrics = lambda self, problem: (
    (Metric("elite_count", "Elites", lambda state: self.elites),) if self.elites else ()
)
"""


def create_patched_server(data_directory, patch, **settings):
    patch_directory = data_directory.with_name(f"{data_directory.name}-patch")
    patch_directory.mkdir(exist_ok=True)
    (patch_directory / "sitecustomize.py").write_text(patch)
    server = Server(data_directory, **settings)
    server.environment["PYTHONPATH"] = str(patch_directory)
    return server
