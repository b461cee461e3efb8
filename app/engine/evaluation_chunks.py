"""The stored form of fitness results: a little-endian uint32 result size, then each key with its result."""

from itertools import groupby

from app.own.calls import KEY_BYTES, Results

_HEADER_BYTES = 4


def encode_results(results: Results) -> list[bytes]:
    """Return a chunk for each sequence of `results` that have the same size."""
    return [
        size.to_bytes(_HEADER_BYTES, "little") + b"".join(key + result for key, result in entries)
        for size, entries in groupby(results.items(), lambda entry: len(entry[1]))
    ]


def decode_results(chunk: bytes) -> Results:
    entry_bytes = KEY_BYTES + int.from_bytes(chunk[:_HEADER_BYTES], "little")
    return {
        chunk[start : start + KEY_BYTES]: chunk[start + KEY_BYTES : start + entry_bytes]
        for start in range(_HEADER_BYTES, len(chunk), entry_bytes)
    }
