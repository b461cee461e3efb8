"""Checks of the server's limits and of each user's quota."""

import math

from app.accounts.users import User
from app.config import RunConfig
from app.core.errors import SizeLimitError
from app.core.problem import Problem
from app.settings import Settings

_TRIALS_PER_RUN = 100
_STATE_BYTES_PER_GENE = 16  # A float64 gene and its step size.


class QuotaError(Exception):
    """A server limit or a user's quota has been reached."""


def check_variant_count(variant_count: int, field: str, settings: Settings) -> None:
    if variant_count > settings.max_variants:
        limit = f"{settings.max_variants:,} (EVOSCOPE_MAX_VARIANTS)"
        raise SizeLimitError(field, f"{variant_count:,} variants exceed this server's limit of {limit}")


def check_trial_count(trial_count: int, settings: Settings, variant_count: int | None = None) -> None:
    """Raise `SizeLimitError` if `trial_count` is too high. Pass `variant_count` if all variants run on every seed."""
    if trial_count > settings.max_trials:
        hint = f"; at most {settings.max_trials // variant_count:,} repeats fit" if variant_count else ""
        limit = f"{settings.max_trials:,} (EVOSCOPE_MAX_TRIALS)"
        raise SizeLimitError("repeats", f"{trial_count:,} trials exceed this server's limit of {limit}{hint}")


def check_expanded_size(byte_count: int, settings: Settings) -> None:
    if byte_count > settings.max_body_bytes:
        raise SizeLimitError(
            "base",
            f"Each with its own copy of the base, the variants take {byte_count:,} bytes, past this server's limit of "
            f"{settings.max_body_bytes:,} (EVOSCOPE_MAX_BODY_BYTES); try fewer at a time",
        )


def count_run_equivalents(trial_count: int) -> int:
    """Return the number of stored runs that an experiment of `trial_count` trials counts as."""
    return math.ceil(trial_count / _TRIALS_PER_RUN)


def _get_gene_limit(settings: Settings, user: User) -> tuple[int, str]:
    """Return the lower of `settings.max_genes` and the gene quota of `user`, and its description."""
    if user.quota and user.quota.genes < settings.max_genes:
        return user.quota.genes, f"your quota of {user.quota.genes:,} genes"
    return settings.max_genes, f"this server's limit of {settings.max_genes:,} genes (EVOSCOPE_MAX_GENES)"


def check_gene_count(individual_count: int, length: int, field: str, settings: Settings, user: User) -> None:
    max_genes, limit_description = _get_gene_limit(settings, user)
    if individual_count * length > max_genes:
        raise SizeLimitError(
            field,
            f"{individual_count:,} individuals of {length:,} genes exceed {limit_description}; "
            f"at most {max_genes // length:,} fit",
        )


def check_problem_size(problem: Problem, settings: Settings) -> None:
    if (length := problem.genome.length) > (max_length := settings.max_genome_length):
        limit = f"{max_length:,} (EVOSCOPE_MAX_GENOME_LENGTH)"
        raise SizeLimitError(
            "problem", f"A genome of {length:,} genes exceeds this server's limit of {limit}"
        )
    field = problem.formula_field
    if field and len(getattr(problem, field)) > (max_length := settings.max_formula_length):
        limit = f"{max_length:,} characters (EVOSCOPE_MAX_FORMULA_LENGTH)"
        raise SizeLimitError(
            f"problem.{field}",
            f"A formula of {len(getattr(problem, field)):,} characters exceeds this server's limit of {limit}",
        )


def check_size(config: RunConfig, settings: Settings, user: User) -> None:
    check_problem_size(config.problem, settings)
    for phase in config.phases:
        for field, individual_count in phase.algorithm.get_genome_counts().items():
            check_gene_count(
                individual_count, config.problem.genome.length, f"algorithm.{field}", settings, user
            )
        max_genes, limit_description = _get_gene_limit(settings, user)
        state_bytes = phase.algorithm.estimate_state_bytes(config.problem)
        if state_bytes > (max_bytes := max_genes * _STATE_BYTES_PER_GENE):
            raise SizeLimitError(
                "algorithm",
                f"The estimated state of {state_bytes:,} bytes exceeds the {max_bytes:,} allowed by {limit_description}",
            )


def check_disk_usage(used_bytes: int, settings: Settings) -> None:
    if used_bytes >= settings.max_disk_bytes:
        raise QuotaError(
            f"This server's limit of {settings.max_disk_bytes:,} stored bytes (EVOSCOPE_MAX_DISK_BYTES) is "
            "reached. Delete some runs or experiments, or ask the host to raise it."
        )


def check_stored_bytes(user: User) -> None:
    for payer in user.payers:
        if payer.quota and payer.stored_bytes >= payer.quota.bytes:
            raise QuotaError(
                f"The quota of {payer.quota.bytes:,} stored bytes is reached: {payer.stored_bytes:,} are in use. "
                "Delete some runs or experiments, or ask the host to raise it."
            )


def check_time_quota(user: User) -> None:
    if user.revoked.is_set():
        raise QuotaError("The token that this work belongs to has been revoked.")
    for payer in user.payers:
        if payer.quota and payer.spent >= payer.quota.seconds:
            hint = "" if payer.sponsor else " The host can raise it."
            raise QuotaError(f"The quota of {payer.quota.seconds:g} s of computing is used up.{hint}")


def check_active_run_limit(owners: list[User], settings: Settings, user: User) -> None:
    """Raise `QuotaError` if `user` may not start another job. `owners` has one entry per active job."""
    if len(owners) >= (max_count := settings.max_active_runs):
        raise QuotaError(
            f"This server's limit of {max_count} queued or running runs (EVOSCOPE_MAX_ACTIVE_RUNS) is reached."
        )
    if user.sponsor and sum(owner.sponsor is not None for owner in owners) >= max_count // 2:
        raise QuotaError(
            f"Guests' limit of {max_count // 2} queued or running runs is reached. Try again shortly."
        )
    if user.quota and owners.count(user) >= (max_count := user.quota.active_runs):
        raise QuotaError(
            f"Your quota of {max_count} queued or running runs is reached. Pause one, or wait for one to end."
        )


def check_stored_run_limit(stored_count: int, user: User, requested_count: int = 1) -> None:
    if user.quota is None or stored_count + requested_count <= user.quota.runs:
        return
    quota = f"Your quota of {user.quota.runs:,} stored runs"
    if stored_count >= user.quota.runs:
        raise QuotaError(f"{quota} is reached. Delete some runs first.")
    raise QuotaError(
        f"{quota} allows {user.quota.runs - stored_count:,} more. An experiment counts as one for every "
        f"{_TRIALS_PER_RUN} trials, and this one as {requested_count:,}."
    )
