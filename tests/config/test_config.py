import pytest
from pydantic import ValidationError

from app.algorithms.add_ons.initialization import ExplicitInitializer
from app.config import Change, RunConfig
from app.core.errors import FieldValidationError, format_validation_error

ONEMAX = {"kind": "onemax", "length": 50}


def resolve_config(**request):
    return RunConfig.model_validate({"problem": ONEMAX} | request)


def apply_edit(config, generation=5, **algorithm):
    """Return `config` with `algorithm` edited at `generation`, after a round trip through JSON."""
    return RunConfig.model_validate(config.apply_change(Change(algorithm=algorithm), generation).to_json())


def test_default_preset_applies_only_without_algorithm():
    assert resolve_config().preset == resolve_config().problem.presets[0].name
    without_preset = resolve_config(algorithm={"population": 10})
    assert without_preset.preset is None
    assert (without_preset.algorithm.selection.size, without_preset.algorithm.mutation.per_gene) == (
        3,
        1 / 50,
    )
    assert (
        without_preset.algorithm.islands
        is without_preset.algorithm.catastrophe
        is without_preset.algorithm.self_adaptation
        is None
    )


def test_request_overrides_preset_per_field():
    algorithm = resolve_config(
        preset="islands", algorithm={"islands": {"count": 3}, "mutation": {"per_gene": 0.1}}
    ).algorithm
    assert (algorithm.islands.count, algorithm.islands.interval) == (3, 12)
    assert (algorithm.mutation.per_gene, algorithm.mutation.per_child) == (0.1, None)
    assert resolve_config(preset="islands", algorithm={"islands": None}).algorithm.islands is None


def test_explicit_stop_rules_replace_defaults():
    assert resolve_config().stop.target == 50
    assert resolve_config(stop={"stall": 5}).stop.model_dump(exclude_defaults=True) == {"stall": 5}


@pytest.mark.parametrize("kind", ["nietzsche", "vasconcelos"])
def test_pairing_selection_defaults_to_mixing_survival(kind):
    pairing, generational = {"selection": {"kind": kind}}, {"survival": {"kind": "generational"}}
    assert resolve_config(algorithm=pairing).algorithm.survival.kind == "mixing"
    assert resolve_config(preset="classic", algorithm=pairing).algorithm.survival.kind == "mixing"
    assert resolve_config(algorithm=pairing | generational).algorithm.survival.kind == "generational"
    assert apply_edit(resolve_config(), **pairing).get_phase(5).algorithm.survival.kind == "mixing"
    assert (
        apply_edit(resolve_config(), **pairing, **generational).get_phase(5).algorithm.survival.kind
        == "generational"
    )


@pytest.mark.parametrize(
    ("algorithm", "field", "message"),
    [
        ({"crossover": {"kind": "pmx"}}, "crossover.kind", "one_point"),
        ({"selection": {"kind": "lottery"}}, "selection.kind", "tournament"),
        ({"mutation": {"rate": 0.1}}, "mutation.rate", "per_gene"),
        ({"mutation": {"per_gene": 0.1, "per_child": 0.1}}, "mutation.per_child", "not both"),
        ({"crossover": {"children": 3}}, "crossover.children", "1 or 2"),
        ({"population": 4, "elites": 4}, "elites", "less than population (4), got 4"),
        ({"islands": {"count": 1}}, "islands.count", "2"),
        (
            {"first_population": {"kind": "given", "genomes": [[2] * 50]}},
            "first_population.genomes.0",
            "gene 0",
        ),
    ],
)
def test_validation_error_names_field_and_valid_values(algorithm, field, message):
    with pytest.raises(ValidationError) as exc_info:
        resolve_config(algorithm=algorithm)
    error_field, error_message = format_validation_error(exc_info.value.errors()[0])
    assert error_field == f"algorithm.{field}"
    assert message in error_message


def test_edit_applies_from_its_generation_and_keeps_other_fields():
    config = apply_edit(resolve_config(preset="islands"), islands={"migrants": 1}, mutation={"per_gene": 0.5})
    before, after = config.get_phase(4).algorithm, config.get_phase(5).algorithm
    assert (before.islands.migrants, after.islands.migrants, after.islands.count) == (2, 1, 5)
    assert (after.mutation.per_gene, after.mutation.per_child) == (0.5, None)
    assert apply_edit(config, 9, islands=None).get_phase(9).algorithm.islands is None


def test_edits_in_one_generation_merge_and_may_cancel_out():
    config = apply_edit(apply_edit(resolve_config(), population=20), elites=2)
    assert [edit.algorithm for edit in config.edits] == [{"population": 20, "elites": 2}]
    assert apply_edit(config, population=100, elites=1).edits == []


@pytest.mark.parametrize(
    ("algorithm", "field"),
    [
        ({"first_population": {"kind": "given"}}, "first_population"),
        ({"kind": "rmhc"}, "kind"),
        ({"population": 5, "islands": {}}, "islands.count"),
    ],
)
def test_invalid_edit_is_rejected(algorithm, field):
    with pytest.raises(FieldValidationError) as exc_info:
        apply_edit(resolve_config(), **algorithm)
    assert exc_info.value.field == f"algorithm.{field}"


def test_validation_stops_at_first_invalid_gene():
    with pytest.raises(ValidationError) as exc_info:
        ExplicitInitializer(genomes=[[None] * 50] * 50)
    assert exc_info.value.error_count() == 1


def test_phases_reuse_parsed_initial_population():
    algorithm_settings = {"first_population": {"kind": "given", "genomes": [[0] * 50]}}
    first, later = resolve_config(
        algorithm=algorithm_settings, edits=[{"generation": 3, "algorithm": {"elites": 2}}]
    ).phases
    assert later.algorithm.elites == 2
    assert later.algorithm.first_population is first.algorithm.first_population


def test_null_seed_is_randomized():
    assert len({resolve_config(seed=None).seed for _ in range(5)}) > 1


def test_string_operator_error_requests_json_object():
    with pytest.raises(ValidationError) as exc_info:
        resolve_config(algorithm={"selection": "roulette"})
    field, message = format_validation_error(exc_info.value.errors()[0])
    assert field == "algorithm.selection"
    assert "JSON object" in message


def test_every_integer_field_has_upper_bound():
    def is_unbounded_integer(schema):
        bound_keys = {"maximum", "exclusiveMaximum", "enum", "const"} & schema.keys()
        return (schema.get("type") == "integer" and not bound_keys) or any(
            map(is_unbounded_integer, schema.get("anyOf", ()))
        )

    config_schema = RunConfig.model_json_schema()
    models = config_schema["$defs"] | {"RunConfig": config_schema}
    fields = [
        f"{model}.{name}"
        for model, schema in models.items()
        for name, field in schema.get("properties", {}).items()
        if is_unbounded_integer(field)
    ]
    assert fields == []
