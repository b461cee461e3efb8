"""Detection of whether users' code draws random numbers, at a tenth of the cost of seeding its generators."""

import pickle
import random

import numpy as np

from app.own.loader import UserCode


class GeneratorWatch:
    """Keeps twins of the global generators. They stay in step until something else draws a number."""

    def __init__(self, code: UserCode) -> None:
        self._code = code
        self._python_twin, self._numpy_twin = random.Random(), np.random.RandomState()
        self._states = b""

    def reset(self, seed: int) -> None:
        """Seed the generators and their twins with `seed`."""
        self._code.seed_generators(seed)
        self._python_twin.seed(seed)
        self._numpy_twin.seed(seed)
        self._states = self._read_module_states()

    def check_unused(self) -> bool:
        """Return whether no generator was used since the last `reset` or check. It advances the global ones."""
        return (
            random.random() == self._python_twin.random()
            and np.random.random() == self._numpy_twin.random_sample()
            and self._read_module_states() == self._states
        )

    def _read_module_states(self) -> bytes:
        generators = self._code.generators
        return (
            pickle.dumps([generator.bit_generator.state for generator in generators]) if generators else b""
        )
