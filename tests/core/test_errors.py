import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.core.errors import format_validation_error


@pytest.mark.parametrize(
    ("problem", "expected_message"),
    [
        ({"kind": "onemax", "length": 0}, "length must be at least 1, got 0"),
        ({"kind": "onemax", "length": 2.5}, "length must be an integer, got 2.5"),
        ({"kind": "onemax", "length": "ten"}, 'length must be an integer, got "ten"'),
        ({"kind": "onemax", "length": "9" * 50 + "x"}, "length must be an integer"),
        ({"kind": "function", "goal": "up"}, "goal must be 'max' or 'min', got \"up\""),
        ({"kind": "function", "expression": 5}, "expression must be a string"),
        ({"kind": "function", "bounds": 5}, "bounds must be a list, got 5"),
        ({"kind": "function", "bounds": [[1]]}, "bounds[0] must have a length of at least 2, got 1"),
        ({"kind": "function", "bounds": [[0, None]]}, "bounds[0][1] must be a number"),
        ({"kind": "regression", "parsimony": 2}, "parsimony must be at most 1, got 2"),
        ({}, "kind is required"),
    ],
)
def test_message_names_field_requirement_and_value(problem, expected_message):
    with pytest.raises(ValidationError) as caught:
        RunConfig.model_validate({"problem": problem})
    assert format_validation_error(caught.value.errors()[0])[1] == expected_message
