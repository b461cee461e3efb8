import re

import numpy as np
import pytest

from app.engine.serialization import encode_json
from app.own.drawing import parse_shapes
from app.own.loader import UserCodeError
from tests.support.own_problems import load_problem, run_problem

LINE = {"kind": "line", "points": [[0, 0], [1, 1]]}


def test_shapes_become_plain_json():
    shapes = [
        {"kind": "polygon", "points": np.eye(2, dtype=np.float32), "color": "red", "width": np.int64(2)},
        {"kind": "points", "points": list(zip(np.arange(2), [0.5, 1], strict=True))},
        {"kind": "label", "at": np.ones(2), "text": "<b>\ud800" + "x" * 500},
    ]
    assert encode_json(parse_shapes(shapes, "mine")) == encode_json(
        [
            {"color": "red", "kind": "polygon", "points": [[1.0, 0.0], [0.0, 1.0]], "width": 2.0},
            {"kind": "points", "points": [[0.0, 0.5], [1.0, 1.0]]},
            {"kind": "label", "at": [1.0, 1.0], "text": "<b>?" + "x" * 196},
        ]
    )


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "must return a list of shapes, but returned None"),
        ([LINE, {"kind": "circle"}], "shapes[1]: Input tag 'circle'"),
        ([LINE | {"colour": "red"}], "shapes[0]['colour']"),
        ([LINE | {"color": "url(x)"}], "shapes[0]['color']: Input should be 'black'"),
        ([LINE | {"points": [[0, np.nan]]}], "shapes[0]['points'][0][1]"),
        ([LINE | {"points": np.zeros((10**6, 2))}], "at most 20000 items"),
        ([LINE | {"points": np.zeros((15_000, 2))}] * 2000, "may return 20,000 points"),
        ([LINE] * 2001, "may return 2,000 shapes, but returned 2,001"),
    ],
)
def test_invalid_shapes_name_the_cause(result, message):
    with pytest.raises(UserCodeError, match=re.escape(message)):
        parse_shapes(result, "mine")


def build_frame_data(shapes):
    options = f"variables(size=Real(1, 2)), goal='max', draw=lambda x, generation, scale: {shapes}"
    problem = load_problem(f"@problem({options})\ndef mine(x, scale=5):\n    return x['size']\n")
    return problem.build_frame_data(run_problem(problem).state)


def test_frame_draws_a_sample_from_best_to_worst():
    frame_data = build_frame_data("[{'kind': 'points', 'points': [[x['size'], generation * scale]]}]")
    points = [drawing["shapes"][0]["points"][0] for drawing in frame_data["drawings"]]
    assert points == [(frame_data["values"][row], 15) for row in (0, 6, 13, 20, 26, 32, 39)]


def test_large_drawing_is_sent_for_the_best_only():
    assert len(build_frame_data("[{'kind': 'line', 'points': np.zeros((5000, 2))}]")["drawings"]) == 1


def test_error_in_draw_is_shown_in_the_frame():
    assert build_frame_data("1 / 0")["draw_error"].startswith(
        "ZeroDivisionError: division by zero (mine.py, line 4)"
    )
