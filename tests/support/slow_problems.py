"""A problem file whose functions log each call beside it, and wait while the file `gate` exists there."""

SOURCE = """
import multiprocessing, os, random, time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
import numpy as np
from app.own import bits, problem

DIRECTORY = Path(__file__).parent
WEIGHTS = np.arange(1, 13)

def log_call(genes, seconds):
    with (DIRECTORY / "calls").open("a") as calls:
        calls.write(f"{os.getpid()} {''.join(map(str, genes))}\\n")
    while (gate := DIRECTORY / "gate").exists() and len(read_calls()) > int(gate.read_text() or 0):
        time.sleep(0.01)
    time.sleep(seconds)

def read_calls():
    return (DIRECTORY / "calls").read_text().splitlines()

@problem(bits(12), goal="max", metrics=["ones"], constraints=lambda genes: genes.sum() - 9)
def slow(genes, seconds=0.012):
    log_call(genes, seconds)
    return genes @ WEIGHTS + random.random(), {"ones": genes.sum()}

@problem(bits(12), goal="max", noisy=True)
def slow_noisy(genes):
    log_call(genes, 0.012)
    return genes @ WEIGHTS + np.random.normal()

def weigh(genes):
    return genes @ WEIGHTS

@problem(bits(12), goal="max", vectorised=True)
def pooled(population, method="default"):
    if method == "executor":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            return list(executor.map(weigh, population))
    with multiprocessing.Pool(1) as pool:
        return pool.map(weigh, population)
"""


def take_calls(directory):
    """Return the process id and genome of each call logged in `directory`, and clear the log."""
    path = directory / "calls"
    calls = [tuple(line.split()) for line in path.read_text().splitlines()] if path.exists() else []
    path.write_text("")
    return calls
