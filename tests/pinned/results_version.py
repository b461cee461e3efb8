"""Ties hashes.json to `RESULTS_VERSION`.

results_version.txt holds the version and then, for each pinned config, a digest of its ID and one of its hashes.
Under one version a line is only ever added.
"""

import hashlib
import json
from pathlib import Path

LOCK_FILE = Path(__file__).with_name("results_version.txt")


def compute_digest(content):
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:10]


def read_lock(path=LOCK_FILE):
    version, *lines = path.read_text(encoding="utf-8").splitlines()
    return int(version), dict(line.split() for line in lines)


def list_changed_configs(pinned, path=LOCK_FILE):
    """Return the IDs in `pinned` whose hashes differ from the locked ones."""
    _, locked = read_lock(path)
    return [
        config_id
        for config_id, hashes in pinned.items()
        if locked.get(compute_digest(config_id)) not in (None, compute_digest(hashes))
    ]


def update_lock(pinned, results_version, path=LOCK_FILE):
    """Lock the new configs in `pinned`, or all of them anew if `results_version` has been incremented."""
    locked_version, locked = read_lock(path)
    digests = {compute_digest(config_id): compute_digest(hashes) for config_id, hashes in pinned.items()}
    if results_version <= locked_version:
        digests |= locked
    lines = [str(max(results_version, locked_version)), *map(" ".join, sorted(digests.items()))]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
