import pytest


@pytest.mark.parametrize(
    ("body", "probabilities", "shift"),
    [
        ({"values": [3, 1, None, 2]}, [1 / 2, 1 / 6, 0, 1 / 3], 0),
        (
            {"values": [-1, 0, 1], "goal": "min", "selection": {"kind": "roulette"}},
            [0.7952, 0.1325, 0.0723],
            1.2,
        ),
        ({"values": [-1, 2], "selection": {"kind": "tournament", "size": 2}}, [0.25, 0.75], 0),
        (
            {"values": [10000, 10001], "selection": {"kind": "boltzmann", "cooling": 0.1}, "generation": 1},
            [0.2689, 0.7311],
            0,
        ),
    ],
)
def test_wheel_returns_probabilities_and_shift(server, body, probabilities, shift):
    response = server.request_json("POST", "/api/wheel", body)
    assert response == {"shares": pytest.approx(probabilities, abs=1e-4), "shift": pytest.approx(shift)}


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ({"values": []}, "values"),
        ({"values": [1], "goal": "most"}, "'max' or 'min'"),
        ({"values": [1], "selection": {"kind": "lottery"}}, "roulette"),
        ({"values": [1], "selection": {"kind": "rank", "pressure": 3}}, "selection.pressure"),
    ],
)
def test_invalid_wheel_request_error_names_cause(server, body, expected_text):
    response = server.client.post("/api/wheel", json=body)
    assert response.status_code == 422
    assert expected_text in response.text
