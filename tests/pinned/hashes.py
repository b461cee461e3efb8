"""Hashes of short runs of every preset, operator and algorithm.

`python -m tests.pinned.hashes` adds the configs that hashes.json lacks, and never changes a pinned hash.
To change one, increment `RESULTS_VERSION` and delete its line first.
"""

import hashlib
import json
from pathlib import Path

import numpy as np

from app.config import RunConfig
from app.engine.loop import compute_next_state
from app.engine.provenance import RESULTS_VERSION
from app.engine.simulated_ratings import add_simulated_ratings
from app.workers.warmup_tasks import get_warmup_configs
from tests.pinned.long_runs import LONG_RUN_GENERATIONS, LONG_RUNS
from tests.pinned.results_version import update_lock

HASH_FILE = Path(__file__).with_name("hashes.json")
SEED = 2027
GENERATION_COUNT = 4
# Components run on a problem's first preset. These settings keep their pins valid where that preset has changed.
PINNED_PROBLEM_SETTINGS = {"robots": {"senses": "compass", "counts_losses": False}}


def list_configs():
    """Return the long runs and the warm-up configs, which use every registered component, by a readable ID."""
    stop = {"generations": LONG_RUN_GENERATIONS}
    configs = {f"long {name}": config | {"stop": stop} for name, config in LONG_RUNS.items()}
    for config in get_warmup_configs():
        kind = config["problem"]["kind"]
        if "preset" in config:
            configs[f"{kind} preset={config['preset']}"] = config
        else:
            config |= {"problem": config["problem"] | PINNED_PROBLEM_SETTINGS.get(kind, {})}
            genome = RunConfig.model_validate(config).problem.genome.kind
            configs[f"{kind} {genome} {json.dumps(config['algorithm'], sort_keys=True)}"] = config
    return configs


def compute_hashes(request):
    """Return one hash of the genomes and one of the values and counts, over the generations of `request`."""
    generation_count = request.get("stop", {}).get("generations", GENERATION_COUNT)
    config = add_simulated_ratings(RunConfig.model_validate(request | {"seed": SEED}), generation_count)
    genomes, values, state = hashlib.sha256(), hashlib.sha256(), None
    for generation in range(generation_count + 1):
        state = compute_next_state(config, config.get_phase(generation), state)
        genomes.update(state.population.genomes.tobytes())
        counts = [state.best.value, state.evaluations, state.moves]
        numbers = np.concatenate([state.population.values, state.population.fitness, counts])
        values.update(np.where(np.isnan(numbers), np.nan, numbers).tobytes())  # NaN has many bit patterns.
    return {"genomes": genomes.hexdigest()[:16], "values": values.hexdigest()[:16]}


def read_pinned_hashes():
    return json.loads(HASH_FILE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    pinned = read_pinned_hashes() if HASH_FILE.exists() else {}
    for config_id, config in list_configs().items():
        if config_id not in pinned:
            pinned[config_id] = compute_hashes(config)
    lines = (f" {json.dumps(config_id)}: {json.dumps(pinned[config_id])}" for config_id in sorted(pinned))
    HASH_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    update_lock(pinned, RESULTS_VERSION)
