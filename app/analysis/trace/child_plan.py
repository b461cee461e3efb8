"""Extracts one child's entries from its subpopulation's plans, using their `PlanField` declarations."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.recorder import IN_PLACE_STAGES, SubpopulationTrace
from app.core.derivation import SAMPLING_STAGE
from app.core.problem import Json
from app.operators.plan import Axis, PlanField


class ChildPlanExtractor:
    """Extracts children's plans from `subpopulation`, with per-gene arrays and sites limited to `columns`."""

    def __init__(self, trace: GenerationTrace, subpopulation: SubpopulationTrace, columns: slice) -> None:
        self._trace, self._subpopulation, self._columns = trace, subpopulation, columns
        self._fields = {stage: trace.get_plan_fields(subpopulation, stage) for stage in subpopulation.plans}

    def extract_plan(self, row: int) -> Json:
        """Return the plan of the child in `row`, by stage."""
        subpopulation = self._subpopulation
        stages = [
            stage for stage in ("trials", SAMPLING_STAGE, *IN_PLACE_STAGES) if stage in subpopulation.plans
        ]
        plan = {stage: self._extract_stage(stage, {"offspring": row, "edge": row}) for stage in stages}
        if "selection" not in subpopulation.plans:
            return plan
        index = int(subpopulation.crossover_rows[row])
        pair, side = divmod(index, 2)
        selection = [
            {"turn": selection_index, "parent": subpopulation.selected_parents[selection_index]}
            | self._extract_stage("selection", {"parent": selection_index})
            for selection_index in range(2 * pair, min(2 * pair + 2, len(subpopulation.selected_parents)))
        ]
        crossover = {"side": side} | self._extract_stage(
            "crossover", {"parent": index, "pair": pair, "edge": pair}
        )
        if self._trace.get_crossed_flags(subpopulation)[pair]:
            crossover["crossed"] = True
        if self._trace.get_operator("survival") and self._fields.get("survival"):
            plan["survival"] = self._extract_stage("survival", {"offspring": row})
        return {"selection": selection, "crossover": crossover} | plan

    def _extract_stage(self, stage: str, indices: Mapping[Axis, int]) -> Json:
        """Return the entries of the plan of `stage` at the child's `indices`, by axis."""
        entries: Json = {}
        masks = {}
        for field in self._fields[stage]:
            array, axis, columns = self._subpopulation.plans[stage][field.name], field.axis, self._columns
            if field.content == "site":
                children, positions = array.T
                masks[axis] = (
                    (children == indices["offspring"])
                    & (columns.start <= positions)
                    & (positions < columns.stop)
                )
                entries[field.trace_name or field.name] = positions[masks[axis]]
            elif axis == "subset" and axis not in masks:
                masks[axis] = array == indices["offspring"]
                entries |= {field.trace_name: masks[axis].any()} if field.trace_name else {}
            elif axis == "site":
                entries[field.name] = array[masks[axis]]
            elif axis == "subset":
                if masks[axis].any():
                    entries[field.name] = self._convert_entry(field, array[masks[axis]][0])
            elif axis == "edge":
                entries[field.name] = array[array[:, 0] == indices[axis], 1:]
            elif axis != "adult":
                entries[field.name] = self._convert_entry(
                    field, array[0 if axis == "shared" else indices[axis]]
                )
        return entries

    def _convert_entry(self, field: PlanField, entry: Any) -> Any:
        entry = entry[self._columns] if field.per_gene and np.size(entry) > 1 else entry
        match field.content:
            case "adult":
                return self._subpopulation.to_population_rows(entry)
            case "parent":
                return self._subpopulation.selected_parents[entry]
            case "nodes":
                return self._trace.problem.genome.to_json(entry)
        return entry
