"""The host's settings. Each is also an `EVOSCOPE_*` environment variable."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

import loky
import platformdirs
from pydantic import DirectoryPath, Field, FilePath, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

_CONTAINER_MARKER_FILES = ("/.dockerenv", "/run/.containerenv")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVOSCOPE_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    data: Path = Field(default_factory=lambda: platformdirs.user_data_path("evoscope"))
    workers: int = Field(default_factory=lambda: min(loky.cpu_count(), 4), ge=1, le=256)
    lessons: DirectoryPath | None = None
    problems: FilePath | None = None
    scheduler: str | None = None  # A Dask scheduler, whose workers take the place of local ones.
    no_browser: bool = False
    share: bool = False  # Listen on every network, unless `host` names one.
    container: bool = Field(
        default_factory=lambda: any(Path(marker_file).exists() for marker_file in _CONTAINER_MARKER_FILES)
    )
    warm_up: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    key: str | None = None
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s?#]+[^\s?#]*$")

    limit: int = Field(10_000_000, ge=0, le=10**9)  # Generations in one run.
    # For loading your own problems, or evaluating outside a run.
    code_seconds: float = Field(20, gt=0, le=86_400)
    max_genes: int = Field(20_000_000, ge=1)  # Population times genome length.
    max_genome_length: int = Field(1_000_000, ge=1)
    max_formula_length: int = Field(5000, ge=1, le=5000)
    max_body_bytes: int = Field(64 * 2**20, ge=1024)
    max_unpacked_bytes: int = Field(128 * 2**20, ge=1024)  # A workbook.
    max_disk_bytes: int = Field(20 * 2**30, ge=2**20)
    retention_days: float | None = Field(None, gt=0)
    max_active_runs: int = Field(500, ge=1)  # Queued or running.
    max_background_tasks: int = Field(8, ge=1, le=256)  # Each has a process of its own.
    max_variants: int = Field(400, ge=1, le=10_000)  # In one experiment.
    max_trials: int = Field(50_000, ge=1)
    max_sockets: int = Field(5000, ge=1)
    max_sockets_each: int = Field(50, ge=1)  # For one token holder or guest.
    max_rooms: int = Field(100, ge=0)
    max_guests: int = Field(2000, ge=0)  # In one room.

    @field_validator("scheduler")
    @classmethod
    def _validate_scheduler_address(cls, address: str | None) -> str | None:
        if address is None:
            return None
        if not find_spec("distributed"):
            raise ValueError(
                "A cluster needs Dask, which is in the `cluster` extra: "
                "`uv sync --extra cluster`, or `pip install '.[cluster]'`"
            )
        if not re.fullmatch(r"(\w+://)?[^/\s]+:\d{1,5}", address):
            raise ValueError("Give the scheduler's address with its port, such as tcp://scheduler:8786")
        return address

    @model_validator(mode="after")
    def _resolve_shared_host(self) -> Self:
        if self.share and "host" not in self.model_fields_set:
            self.host = "0.0.0.0"
        return self

    @property
    def root_path(self) -> str:
        return urlsplit(self.public_url or "").path.rstrip("/")

    @property
    def url(self) -> str:
        # Not "localhost": it also resolves to the other IP version, where another program may listen on this port.
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        host = f"[{address}]" if ":" in address else address
        return (self.public_url or f"http://{host}:{self.port}").rstrip("/")
