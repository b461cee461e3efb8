"""Nicknames for the leaderboard. They are drawn, not chosen, so none can offend or reveal a name."""

import secrets
from collections.abc import Collection
from itertools import count, product

_ADJECTIVES = (
    "Agile Amber Bold Brisk Calm Clever Coral Dapper Eager Fleet Golden Hardy "
    "Indigo Jolly Keen Lively Lunar Merry Nimble Polar Rapid Silver Swift Vivid"
)
_ANIMALS = (
    "Badger Bison Condor Crane Dolphin Falcon Finch Gecko Heron Ibex Jaguar Kestrel "
    "Lynx Marten Moth Narwhal Orca Otter Panda Puffin Raven Salmon Tapir Wren"
)


def draw_nickname(used_nicknames: Collection[str]) -> str:
    """Return a random nickname that is not in `used_nicknames`. Once all are used, they get a number."""
    names = [" ".join(words) for words in product(_ADJECTIVES.split(), _ANIMALS.split())]
    rounds = ({f"{name} {number}" if number > 1 else name for name in names} for number in count(1))
    unused_names = next(filter(None, (candidates.difference(used_nicknames) for candidates in rounds)))
    return secrets.choice(list(unused_names))
