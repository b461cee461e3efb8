"""1,000 subscribers of one `RunFeed` or `RoomStateBroadcaster`."""

import asyncio
import json
from dataclasses import replace

import numpy as np

from app.analysis.curve import BucketedHistory
from app.analysis.statistics import RECORD_DTYPE
from app.config import RunConfig
from app.rooms.broadcaster import RoomStateBroadcaster
from app.runs.models import Run
from app.runs.streaming.feed import RunFeed


def test_all_subscribers_get_full_curve_and_stalled_one_skips_frames():
    async def collect_messages(messages):
        return [json.loads(message) async for message in messages]

    async def run_scenario():
        run = Run.from_config(RunConfig.model_validate({"problem": {"kind": "onemax"}}))
        feed = RunFeed(b'{"type": "scene"}', BucketedHistory(), run, "")
        stalled = feed.stream_messages(is_owner=False)
        await anext(stalled)
        subscribers = asyncio.gather(
            *(collect_messages(feed.stream_messages(is_owner=False)) for _ in range(1000))
        )
        for generation in range(50):
            records = np.zeros(1, RECORD_DTYPE)
            records["generation"] = generation
            feed.publish_records(records)
            feed.publish_frame(generation, b'{"type": "frame", "generation": %d}' % generation)
            await asyncio.sleep(0.002)
        feed.publish_status(replace(run, status="finished"))
        return await subscribers, await collect_messages(stalled)

    subscribers, stalled = asyncio.run(run_scenario())
    assert [message["type"] for message in stalled] == ["history", "frame", "status"]
    for messages in [*subscribers, stalled]:
        curve = [g for message in messages if message["type"] == "history" for g in message["generation"]]
        assert curve == list(range(50))
        assert [message for message in messages if message["type"] == "frame"][-1]["generation"] == 49
        assert messages[-1]["run"]["status"] == "finished"


def test_vote_burst_is_coalesced_and_encoded_once():
    votes, encoded = [], []

    def build_state():
        encoded.append(len(votes))
        return {"votes": len(votes)}

    async def run_scenario():
        broadcaster = RoomStateBroadcaster(build_state)
        readers = [broadcaster.stream_messages() for _ in range(1000)]
        await asyncio.gather(*map(anext, readers))
        for vote in range(500):
            votes.append(vote)
            broadcaster.invalidate_message()
        return set(await asyncio.gather(*map(anext, readers)))

    assert asyncio.run(run_scenario()) == {'{"type":"room","votes":500}'}
    assert encoded == [0, 500]
