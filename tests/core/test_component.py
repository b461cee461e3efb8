import copy
import pickle

import pytest
from pydantic import ValidationError

from app.core.stop import StopCriteria


@pytest.mark.parametrize(
    "duplicate_model",
    [
        copy.copy,
        copy.deepcopy,
        lambda model: pickle.loads(pickle.dumps(model)),
        lambda model: StopCriteria.model_construct(**model.model_dump(exclude_unset=True)),
    ],
)
def test_a_duplicate_is_equal_frozen_and_has_its_own_attributes(duplicate_model):
    original = StopCriteria(generations=5, target=1)
    duplicate = duplicate_model(original)
    assert duplicate == original
    assert duplicate.model_dump(exclude_unset=True) == {"generations": 5, "target": 1}
    with pytest.raises(ValidationError, match="frozen"):
        duplicate.generations = 6
    vars(duplicate)["generations"] = 7
    assert (original.generations, duplicate.generations) == (5, 7)
