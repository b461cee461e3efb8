"""The part of a user's problem that presents its individuals: solutions, text, scenes and frames."""

from contextlib import suppress

import numpy as np

from app.core.arrays import Genes, Genomes
from app.core.feasibility import VIOLATION
from app.core.problem import Json
from app.core.state import State
from app.own.declarations import GENERATION
from app.own.declared_problem import DeclaredProblem
from app.own.drawing import draw_individuals
from app.own.evaluation import decode_individual, decode_individuals
from app.own.in_process import InProcessFile
from app.own.loader import UserCodeError
from app.problems import PROBLEMS

_MAX_DISPLAYED_ROWS, _MAX_DISPLAYED_GENES = 40, 120
_MAX_DESCRIBED_VARIABLES = 12


class DisplayedProblem(DeclaredProblem):
    def decode_solution(self, genes: Genes) -> Json:
        solution: Json = {"genes": genes.tolist()}
        if self.declaration.genome.variables:
            solution["variables"] = decode_individual(self.declaration.genome, genes)
        if self.declaration.describes:
            solution["text"] = self._describe_genes(genes)
        return solution

    def decode_variables(self, genomes: Genomes) -> list[Json] | None:
        shape = self.declaration.genome
        if shape.variables:
            return list(decode_individuals(shape, genomes))
        if shape.kind == "permutation" or len(set(shape.names)) < shape.length:
            return None
        return [dict(zip(shape.names, genes, strict=True)) for genes in genomes.tolist()]

    def describe_phenotype(self, genes: Genes) -> str:
        shape = self.declaration.genome
        if shape.variables and not self.declaration.describes:
            named_values = zip(
                shape.names[:_MAX_DESCRIBED_VARIABLES], self._format_variables(genes), strict=False
            )
            text = ", ".join(f"{name} = {value}" for name, value in named_values)
            return text + ", …" * (shape.length > _MAX_DESCRIBED_VARIABLES)
        # `decode_solution` reports the same error and fails the run. Viewing a run must not fail it.
        with suppress(UserCodeError):
            return self._describe_genes(genes) if self.declaration.describes else ""
        return ""

    def build_scene_data(self) -> Json:
        shape = self.declaration.genome
        current_class = type(self) if isinstance(self.file, InProcessFile) else PROBLEMS.kinds.get(self.kind)
        return {
            "file": self.file.name,
            "edition": "withdrawn"
            if not current_class
            else "current"
            if issubclass(current_class, DeclaredProblem) and current_class.file.version == self.file.version
            else "earlier",
            "names": shape.names if shape.kind == "permutation" else shape.names[:_MAX_DISPLAYED_GENES],
            "low": shape.low[:_MAX_DISPLAYED_GENES],
            "high": shape.high[:_MAX_DISPLAYED_GENES],
            "draws": self.declaration.draws,
        }

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        displayed = population.select_rows(self.sample_indices(population, _MAX_DISPLAYED_ROWS))
        rows = displayed.genomes[:, :_MAX_DISPLAYED_GENES]
        frame_data: Json = {
            "rows": rows.astype(np.float32) if rows.dtype.kind == "f" and abs(rows).max() < 1e38 else rows,
            "values": displayed.values,
            "text": "",
        }
        if self.declaration.describes:
            frame_data["text"] = self.describe_phenotype(displayed.genomes[0])
        if self.declaration.genome.variables:
            frame_data["labels"] = self._format_variables(displayed.genomes[0])[:_MAX_DISPLAYED_GENES]
        if VIOLATION in displayed.columns:
            frame_data["feasible"] = displayed.columns[VIOLATION] == 0
        if self.declaration.draws:
            arguments = self._settings | {GENERATION: state.generation}
            frame_data |= draw_individuals(*self._code_and_definition, displayed.genomes, arguments)
        return frame_data

    def _format_variables(self, genes: Genes) -> list[str]:
        values = decode_individual(self.declaration.genome, genes).values()
        return [f"{value:.6g}" if type(value) is float else str(value) for value in values]

    def _describe_genes(self, genes: Genes) -> str:
        code, definition = self._code_and_definition
        return code.describe_individual(definition, decode_individual(self.declaration.genome, genes))
