"""Parsing and validation of untrusted experiment files."""

import io
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import orjson

from app.accounts.quotas import check_size, check_trial_count, check_variant_count
from app.accounts.users import User
from app.analysis.experiments.trials import Trial
from app.core.errors import FieldValidationError, SizeLimitError, prefix_field_path
from app.experiments.archive import FORMAT, MANIFEST, VERSION, ArchivedTrial, Manifest, get_trials_member
from app.experiments.models import Setup, Summary, create_variant
from app.experiments.sweep import describe_axes
from app.own.registry import PROBLEM_FILES
from app.runs.archive.members import read_member, translate_errors
from app.runs.archive.reader import parse_archived_config
from app.settings import Settings

MAX_FILE_BYTES = 256 * 2**20  # Packed or unpacked. An import is one transaction, so all of it is in memory.
_MANIFEST_FACTOR = 4  # Resolved configs are longer than the request.
_INVALID_ARCHIVE_MESSAGE = "This is not an experiment exported from Evoscope (.evoscope), or it is cut short"


def read_experiment(
    file: IO[bytes], settings: Settings, user: User
) -> tuple[Summary, Setup, list[tuple[int, Trial]]]:
    """Return the experiment in `file` as a new one of `user`, validated against the limits in `settings`."""
    with translate_errors(_INVALID_ARCHIVE_MESSAGE):
        archive = ZipFile(file)
        manifest = _read_manifest(archive, settings, user)
    with prefix_field_path(MANIFEST):
        setup = _build_setup(manifest, settings, user)
    confirmation_repeats = manifest.search.request.confirmation_repeats if manifest.search else 0
    seeds = range(manifest.seed, manifest.seed + manifest.repeats + confirmation_repeats)
    trials = [
        (index, trial)
        for index in range(len(setup.variants))
        for trial in _read_trials(archive, index, seeds)
    ]
    total = setup.count_trials(manifest.repeats)
    if len(trials) > total or (manifest.status == "finished" and len(trials) < total):
        raise FieldValidationError(
            "", f"The file's experiment has {total:,} trials, but the file holds {len(trials):,}"
        )
    summary = Summary(
        **manifest.model_dump(
            include={
                "name",
                "study",
                "status",
                "error",
                "repeats",
                "seed",
                "seconds",
                "engine",
                "engine_changes",
            }
        ),
        id=secrets.token_hex(6),
        created=manifest.created.isoformat(timespec="seconds"),
        imported=datetime.now(UTC).isoformat(timespec="seconds"),
        owner=user.id,
        kinds=list(setup.titles_by_kind),
        title=", ".join(setup.titles_by_kind.values()),
        confirmation_repeats=confirmation_repeats,
        total=total,
        done=len(trials),
        failed=sum(trial.error is not None for _, trial in trials),
    )
    return summary, setup, trials


def _read_manifest(archive: ZipFile, settings: Settings, user: User) -> Manifest:
    members = archive.infolist()
    if {member.compress_type for member in members} - {ZIP_STORED, ZIP_DEFLATED}:
        raise FieldValidationError("", _INVALID_ARCHIVE_MESSAGE)
    max_bytes = (
        min(MAX_FILE_BYTES, max(user.quota.bytes - user.stored_bytes, 0)) if user.quota else MAX_FILE_BYTES
    )
    for name, byte_count, limit in (
        (
            f"the file's {MANIFEST}",
            archive.getinfo(MANIFEST).file_size,
            _MANIFEST_FACTOR * settings.max_body_bytes,
        ),
        ("the file", sum(member.file_size for member in members), max_bytes),
    ):
        if byte_count > limit:
            raise SizeLimitError("", f"Unpacked, {name} has {byte_count:,} bytes; the limit is {limit:,}")
    document = orjson.loads(read_member(archive, MANIFEST))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FieldValidationError("", _INVALID_ARCHIVE_MESSAGE)
    if document.get("version") != VERSION:
        raise FieldValidationError(
            "", f"This Evoscope reads the format up to version {VERSION}. Upgrade to open the file"
        )
    with prefix_field_path(MANIFEST):
        return Manifest.model_validate(document)


def _build_setup(manifest: Manifest, settings: Settings, user: User) -> Setup:
    check_variant_count(len(manifest.variants), "variants", settings)
    variants, problems = [], {}
    for index, entry in enumerate(manifest.variants):
        with prefix_field_path(f"variants.{index}"):
            PROBLEM_FILES.import_declarations(entry.config, entry.declarations)
            config = parse_archived_config(entry.config)
            check_size(config, settings, user)
        variant, document = create_variant(entry.name, config)
        problems[variant.problem_hash] = document
        variants.append(variant)
    search = (
        manifest.search.request.to_plan(manifest.search.values, manifest.repeats) if manifest.search else None
    )
    axes = describe_axes(manifest.sweep) if manifest.sweep else None
    setup = Setup(manifest.measure, axes, variants, problems, manifest.suite, manifest.configurations, search)
    check_trial_count(setup.count_trials(manifest.repeats), settings)
    return setup


def _read_trials(archive: ZipFile, variant_index: int, seeds: range) -> Iterator[Trial]:
    name, previous_seed = get_trials_member(variant_index), -1
    with translate_errors(f"The file's {name} is missing or damaged"):
        content = read_member(archive, name)
    for line_number, line in enumerate(io.BytesIO(content), 1):
        with prefix_field_path(f"{name}.{line_number}"):
            trial = ArchivedTrial.model_validate_json(line).to_trial()
            if trial.seed not in seeds or trial.seed <= previous_seed:
                raise FieldValidationError(
                    "seed", f"Seeds must rise from {seeds[0]} to at most {seeds[-1]}, got {trial.seed}"
                )
        previous_seed = trial.seed
        yield trial
