"""Encoding of match recordings for playback in the view."""

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.problem import Json
from app.problems.robots.arena import SUBCELLS_PER_TILE
from app.problems.robots.body import HEADING, LEFT, X, Y
from app.problems.robots.game import Game
from app.problems.robots.match import OUTCOME

TRACK_STRIDE = 2  # Steps from one row of a track to the next.
_ROUTE_STRIDE = 4


def build_replay(game: Game, best_genome: Genomes, opponent: Genomes | None, start: Floats) -> Json:
    """Return all tracks of a match, and the lead robot's wheels, sensors and activations in hundredths."""
    result, recording = game.record_match(best_genome, opponent, start)
    recording, lead_robot = _downsample_recording(recording, TRACK_STRIDE), _find_lead_robot(game, recording)
    return {
        "outcome": int(result[OUTCOME]),
        "tracks": recording[..., : HEADING + 1].round(2),
        "star": lead_robot,
        "signals": (100 * recording[lead_robot, :, LEFT:]).round().astype(np.int64),
    }


def build_route(game: Game, team: Genomes, opponent: Genomes, start: Floats) -> Floats:
    """Return the path of the lead robot of `team` in a match against `opponent`."""
    _, recording = game.record_match(team, opponent, start)
    return _downsample_recording(recording, _ROUTE_STRIDE)[
        _find_lead_robot(game, recording), :, : Y + 1
    ].round(1)


def _find_lead_robot(game: Game, recording: Floats) -> int:
    """Return the index of the team 0 robot that came closest to the flag in `recording`."""
    rows, columns = (
        (recording[: game.team_size, :, axis] * SUBCELLS_PER_TILE).astype(np.int64) for axis in (Y, X)
    )
    return int(game.arena.flag_distances[1, rows, columns].min(axis=1).argmin())


def _downsample_recording(recording: Floats, stride: int) -> Floats:
    last_step = recording.shape[1] - 1
    return recording[:, np.minimum(np.arange(0, last_step + stride, stride), last_step)]
