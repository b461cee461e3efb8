"""The attributes of a user's algorithm as bytes, which a state can hold.

The format is a pickle that may name only the callables in `_CONSTRUCTORS`, so loading one executes no other code.
It is still not for untrusted input: only checkpoints hold it, and run files neither export nor import it.
"""

import io
import pickle
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from typing import Any

import numpy as np

from app.own.genome_view import GenomeView
from app.own.loader import UserCodeError

MAX_ATTRIBUTE_BYTES = 64 * 2**20

_PLAIN_TYPES = (deque, defaultdict, Counter, OrderedDict, range, slice, complex)
_FACTORY_TYPES = (int, float, str, list, dict, set)  # For a `defaultdict`.


def _get_genome() -> None:
    """Stands for the genome in a pickle."""


def _get_generator() -> None:
    """Stands for the `rng` argument in a pickle."""


def _create_generator(state: dict[str, Any]) -> np.random.Generator:
    generator = np.random.Generator(np.random.PCG64(0))
    generator.bit_generator.state = state
    return generator


def _create_array(data: bytes, dtype: str, shape: tuple[int, ...]) -> Any:
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _create_scalar(data: bytes, dtype: str) -> Any:
    return np.frombuffer(data, dtype)[0]


# By name alone, so that stored states outlive a move of this module.
_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    constructor.__name__: constructor
    for constructor in (*_PLAIN_TYPES, *_FACTORY_TYPES, _create_generator, _create_array, _create_scalar)
}
_CALLABLE_IDS = set(map(id, (*_CONSTRUCTORS.values(), _get_genome, _get_generator)))


class _Pickler(pickle.Pickler):
    rng: np.random.Generator

    def reducer_override(self, value: Any) -> Any:
        """Return how to rebuild `value`. The pickler handles None, numbers, strings and built-in containers itself."""
        value_type = type(value)
        if id(value) in _CALLABLE_IDS or value_type in _PLAIN_TYPES:
            return NotImplemented
        if value_type is np.ndarray and value.dtype.kind in "biufcU":
            return _create_array, (value.tobytes(), value.dtype.str, value.shape)
        if isinstance(value, np.number | np.bool_):
            return _create_scalar, (value.tobytes(), value.dtype.str)
        if value_type is GenomeView or value is self.rng:
            return _get_genome if value_type is GenomeView else _get_generator, ()
        if value_type is np.random.Generator and type(value.bit_generator) is np.random.PCG64:
            return _create_generator, (value.bit_generator.state,)
        if value_type is np.str_:  # As `rng.choice` returns it.
            return str, (str(value),)
        raise TypeError(
            f"an array of type {value.dtype}" if value_type is np.ndarray else f"a {value_type.__name__}"
        )


class _Unpickler(pickle.Unpickler):
    constructors: dict[str, Callable[..., Any]]

    def find_class(self, module: str, name: str) -> Any:
        return self.constructors[name]


def dump_attributes(instance: object, rng: np.random.Generator, name: str) -> bytes:
    """Return the attributes of `instance`, of the class `name`. One that is `rng` is loaded as the next `rng`."""
    try:
        data = _dump_value(vars(instance), rng)
    except TypeError:
        for attribute, value in vars(instance).items():
            try:
                _dump_value(value, rng)
            except TypeError as error:
                raise UserCodeError(
                    f"{name}.{attribute} holds {error}, which cannot be stored. An algorithm's attributes must be "
                    "arrays of numbers, numbers, strings, or lists, tuples, sets, deques and dicts of those."
                ) from None
        raise
    if len(data) > MAX_ATTRIBUTE_BYTES:
        raise UserCodeError(
            f"{name} has {len(data):,} bytes of attributes; the limit is {MAX_ATTRIBUTE_BYTES:,}."
        )
    return data


def load_attributes(data: bytes, get_genome: Callable[[], GenomeView], rng: np.random.Generator) -> Any:
    """Return the attributes in `data` by name, with the result of `get_genome` and `rng` in their places."""
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.constructors = _CONSTRUCTORS | {"_get_genome": get_genome, "_get_generator": lambda: rng}
    return unpickler.load()


def _dump_value(value: Any, rng: np.random.Generator) -> bytes:
    pickler = _Pickler(buffer := io.BytesIO(), protocol=5)
    pickler.rng = rng
    pickler.dump(value)
    return buffer.getvalue()
