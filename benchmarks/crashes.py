"""Kill the server with SIGKILL at random moments while clients work, and check that nothing acknowledged is lost.

uv run python -m benchmarks.crashes [KILLS [SEED]]
"""

import random
import sqlite3
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field

import httpx

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.job_mix import DESIGNS, RUN_CONFIG, Json, create_assignment, list_preset_configs
from tests.support.api_client import open_room
from tests.support.server import Server, is_alive, wait_until

MAX_RESPONSES_PER_START = (
    12  # In one life of the server. Counting them keeps a slow machine as busy as a fast one.
)


@dataclass
class WorkloadClient:
    """A client that records acknowledged requests. An interrupted request may or may not have been applied."""

    server: Server
    rng: random.Random
    preset_configs: list[Json]
    submissions_path: str
    room_path: str
    runs: dict[str, Json] = field(default_factory=dict)  # The last response, by path.
    experiments: dict[str, Json] = field(default_factory=dict)  # The design, by path.
    submissions: dict[str, Json] = field(default_factory=dict)  # The request, by path.
    batches: dict[str, Json] = field(
        default_factory=dict
    )  # The last response, by external submission's path.
    questions: set[str] = field(default_factory=set)  # Of the polls.
    link_paths: list[str] = field(default_factory=list)
    unacknowledged_rates: set[float] = field(default_factory=set)  # The rates of interrupted edits.
    acknowledged_counts: Counter[str] = field(default_factory=Counter)

    def send_requests(self, rounds: int = sys.maxsize) -> None:
        actions = [
            self.submit_run,
            self.edit_run,
            self.edit_run,
            self.fork_run,
            self.submit_choice,
            self.submit_experiment,
            self.submit_algorithm,
            self.submit_batch,
            self.open_poll,
            *[self.submit_preset] * (2 if self.preset_configs else 0),
        ]
        with suppress(httpx.TransportError):
            for _ in range(rounds):
                for action in self.rng.sample(actions, len(actions)):
                    action()
                    time.sleep(self.rng.uniform(0, 0.06))

    def submit_run(self) -> None:
        config = RUN_CONFIG | {"seed": self.rng.randrange(10**6), "stop": {"generations": 600}}
        self._send_request("runs", "POST", "/api/runs", config | {"pace": self.rng.choice([None, 300, 600])})

    def submit_preset(self) -> None:
        settings = {"seed": self.rng.randrange(10**6), "stop": {"generations": 6}, "pace": 4}
        self._send_request("presets", "POST", "/api/runs", self.rng.choice(self.preset_configs) | settings)

    def edit_run(self) -> None:
        if path := self._find_latest_run("onemax"):
            self.unacknowledged_rates.add(rate := self.rng.random())
            self._send_request("edits", "PATCH", path, {"algorithm": {"crossover": {"rate": rate}}})
            self.unacknowledged_rates.remove(rate)

    def fork_run(self) -> None:
        if (path := self._find_latest_run("onemax")) and self.runs[path]["best"]:
            generation = self.rng.randint(0, self.runs[path]["generation"])
            self._send_request(
                "forks", "POST", f"{path}/forks", {"generation": generation, "seed": generation}
            )

    def submit_choice(self) -> None:
        path = self._find_latest_run("biomorphs")
        if path is None or self.runs[path]["generation"] >= 8:
            self._send_request(
                "runs", "POST", "/api/runs", {"problem": {"kind": "biomorphs"}, "paused": True}
            )
        else:
            choice = {
                "generation": self.server.wait_until_inactive(path)["generation"],
                "picks": [self.rng.randrange(4)],
            }
            self._send_request("choices", "POST", f"{path}/choices", choice)

    def submit_experiment(self) -> None:
        design = self.rng.choice(DESIGNS) | {"seed": self.rng.randrange(10**6)}
        path = f"/api/experiments/{self.server.request_json('POST', '/api/experiments', design)['id']}"
        self.experiments[path] = design
        self.acknowledged_counts["experiments"] += 1
        self.link_paths.append(f"/api{self.server.request_json('PUT', f'{path}/link')['url']}")

    def submit_algorithm(self) -> None:
        request = {"algorithm": {"kind": "genetic", "population": self.rng.randint(10, 60)}}
        self.submissions[create_submission(self.server, self.submissions_path, request)] = request
        self.acknowledged_counts["submissions"] += 1

    def submit_batch(self) -> None:
        path = next(iter(self.batches), None) or create_submission(
            self.server, self.submissions_path, {"algorithm": {"kind": "external"}}
        )
        trial_id = self.server.get(path)["trials"][0]["run"]
        genomes = [self.rng.choices((0, 1), k=RUN_CONFIG["problem"]["length"])]
        self.batches[path] = self.server.request_json(
            "POST", f"/api/runs/{trial_id}/evaluations", {"genomes": genomes}
        )
        self.acknowledged_counts["batches"] += 1

    def open_poll(self) -> None:
        poll = {"question": f"Is {self.rng.randrange(10**9)} prime?", "options": ["Yes", "No"]}
        self.server.request_json("PUT", f"{self.room_path}/poll", poll)
        self.questions.add(poll["question"])
        self.acknowledged_counts["polls"] += 1

    def _find_latest_run(self, kind: str) -> str | None:
        paths = [path for path, run in self.runs.items() if run["kind"] == kind]
        return paths[-1] if paths else None

    def _send_request(self, category: str, method: str, path: str, body: Json) -> None:
        response = self.server.client.request(method, path, json=body)
        if response.status_code != 409:  # The run has ended meanwhile.
            run = response.raise_for_status().json()
            self.runs[f"/api/runs/{run['id']}"] = run
            self.acknowledged_counts[category] += 1


def create_submission(server: Server, submissions_path: str, request: Json) -> str:
    return f"{submissions_path}/{server.request_json('POST', submissions_path, request)['id']}"


def is_persisted(server: Server, path: str, acknowledged_run: Json, unacknowledged_rates: set[float]) -> bool:
    response = server.client.get(path)
    if response.status_code != 200:
        return False
    run, edits = response.json(), acknowledged_run["config"]["edits"]
    stored = run["config"]["edits"][: len(edits)]
    # Edits of one generation merge, so a stored but unacknowledged edit may have replaced the last one.
    replaced = stored[:-1] == edits[:-1] and any(
        str(rate) in str(stored[-1:]) for rate in unacknowledged_rates
    )
    return run["generation"] >= acknowledged_run["generation"] and (stored == edits or replaced)


def matches_uninterrupted_run(server: Server, path: str) -> bool:
    run = server.wait_until_inactive(path)
    reference_path = server.submit_run(run["config"] | {"pace": None})
    matches = [
        server.wait_until_inactive(reference_path)[name] == run[name]
        for name in ("status", "generation", "evaluations", "best")
    ]
    return (
        all(matches)
        and not run["error"]
        and server.get(f"{reference_path}/history") == server.get(f"{path}/history")
    )


def get_trial_results(server: Server, path: str) -> list[tuple[object, ...]]:
    variants = server.wait_until_inactive(path)["variants"].values()
    return [
        (run["seed"], run["value"], run["evaluations"]) for variant in variants for run in variant["runs"]
    ]


def matches_repeated_experiment(server: Server, path: str, design: Json) -> bool:
    repeat = server.request_json("POST", "/api/experiments", design)["id"]
    return get_trial_results(server, path) == get_trial_results(server, f"/api/experiments/{repeat}") != []


def matches_repeated_submission(server: Server, submissions_path: str, path: str, request: Json) -> bool:
    results = [
        [(trial["value"], trial["evaluations"]) for trial in server.wait_until_inactive(other_path)["trials"]]
        for other_path in (path, create_submission(server, submissions_path, request))
    ]
    return results[0] == results[1] and server.get(path)["status"] == "finished"


def count_errors(client: WorkloadClient) -> Counter[str]:
    """Return how many of the acknowledged requests of `client` were lost or have a wrong result, by kind."""
    server, error_counts = client.server, Counter[str]()
    for path, acknowledged_run in client.runs.items():
        persisted = is_persisted(server, path, acknowledged_run, client.unacknowledged_rates)
        error_counts["Runs that lost an acknowledged change"] += not persisted
        error_counts["Runs unlike an uninterrupted twin"] += persisted and not matches_uninterrupted_run(
            server, path
        )
    for path, design in client.experiments.items():
        is_intact = server.client.get(path).is_success and matches_repeated_experiment(server, path, design)
        error_counts["Experiments lost, or unlike a repeat"] += not is_intact
    for path, request in client.submissions.items():
        is_intact = server.client.get(path).is_success and matches_repeated_submission(
            server, client.submissions_path, path, request
        )
        error_counts["Submissions lost, or unlike a repeat"] += not is_intact
    for path, batch in client.batches.items():
        stored_count = server.get(path)["trials"][0]["evaluations"]
        error_counts["External trials that lost a batch"] += stored_count < batch["evaluations"]
    stored_questions = {poll["question"] for poll in server.get(f"{client.room_path}/results")["activities"]}
    error_counts["Polls lost"] = len(client.questions - stored_questions)
    error_counts["Links lost"] = sum(not server.client.get(path).is_success for path in client.link_paths)
    return error_counts


def run_crash_test(
    kill_count: int = 50, seed: int = 1, *, includes_presets: bool = True
) -> tuple[Counter[str], dict[str, int]]:
    """Kill the server `kill_count` times. Return the counts of acknowledged requests and of errors, by kind.

    With `includes_presets`, clients also run presets of every problem, whose kernels may have to compile.
    """
    rng, error_counts = random.Random(seed), Counter[str]()
    with run_temporary_server(workers=1, log_level="debug") as server, ThreadPoolExecutor() as threads:
        # `edit_run` and `fork_run` assume that a OneMax run has `RUN_CONFIG`.
        preset_configs = [
            config
            for config in list_preset_configs(server)
            if includes_presets and config["problem"]["kind"] != "onemax"
        ]
        paths = create_assignment(server), open_room(server)
        clients = [
            WorkloadClient(server, random.Random(rng.random()), preset_configs, *paths) for _ in range(2)
        ]
        for client in clients:
            client.send_requests(rounds=1)
        for _ in range(kill_count):
            if rng.random() < 0.8:  # The other kills occur while workers start and runs resume.
                server.wait_until_inactive(server.submit_run(RUN_CONFIG | {"stop": {"generations": 1}}))
            target_count = sum(client.acknowledged_counts.total() for client in clients) + rng.randint(
                1, MAX_RESPONSES_PER_START
            )
            futures = [threads.submit(client.send_requests) for client in clients]
            while sum(client.acknowledged_counts.total() for client in clients) < target_count and not any(
                pending.done() for pending in futures
            ):
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.1))
            children = server.get_child_processes()
            server.kill()
            for future in futures:
                future.result()
            with suppress(AssertionError):
                wait_until(lambda: not any(map(is_alive, children)), 30)  # noqa: B023
            error_counts["Orphan processes"] += sum(map(is_alive, children))
            server.start()
        for client in clients:
            error_counts.update(count_errors(client))
        with closing(sqlite3.connect(server.data_directory / "runs.sqlite")) as store:
            error_counts["Faults in the store"] = store.execute("PRAGMA integrity_check").fetchall() != [
                ("ok",)
            ]
        interrupted = server.log_path.read_text().count(" resumed ")
        error_counts["Tracebacks in the log"] = server.log_path.read_text().count("Traceback")
    totals = sum(
        (client.acknowledged_counts for client in clients),
        Counter({"kills": kill_count, "jobs carried on": interrupted}),
    )
    return totals, {name: int(count) for name, count in error_counts.items()}


if __name__ == "__main__":
    acknowledged, detected_errors = run_crash_test(*map(int, sys.argv[1:]))
    print_table(acknowledged, [acknowledged.values()])
    print_table(
        ["Fault", "Count", "Target: none"],
        [(name, n, format_target_result(n == 0)) for name, n in detected_errors.items()],
    )
