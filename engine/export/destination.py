"""Which files an export consists of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import disk, words
from ..errors import UserError
from ..files.lineage_search import lineage_beside
from ..files.saving import check_targets
from ..files.sheet import check_fits_a_sheet
from ..recipe import load_recipe
from ..runs import RunPlan

FORMATS = {
    ".xlsx": "Excel workbook",
    ".csv": "CSV file",
    ".parquet": "Parquet file",
    ".arff": "ARFF file for Weka",
}


@dataclass(frozen=True)
class Destination:
    path: Path
    overwrite: bool = False
    report: bool = True
    pdf: bool = False
    inputs: Sequence[Path | None] = ()
    """Files besides the source that must never be replaced."""

    @property
    def suffix(self) -> str:
        suffix = self.path.suffix.lower()
        if suffix not in FORMATS:
            allowed = words.listing(FORMATS, last="or")
            raise UserError(f"{words.quoted(self.path.name)} must end in {allowed}.")
        return suffix

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(f"{self.path.stem}.{ending}")

    def possible_files(self) -> dict[str, Path]:
        """The path of each part that an export in this format can have, in the order of writing."""
        files = {"rows": self.path}
        if self.suffix != ".xlsx":  # A workbook holds these three as sheets.
            files["test"] = self._beside(f"test{self.suffix}")
            files["lineage"] = lineage_beside(self.path)
            files["readme"] = self._beside("readme.txt")
        files["report"] = self._beside("report.html")
        files["pdf"] = self._beside("report.pdf")
        files["recipe"] = self._beside("recipe.json")
        return files

    def files(self, plan: RunPlan) -> dict[str, Path]:
        """The path of each part that the export of this plan has."""
        files = self.possible_files()
        recipe_path = files["recipe"]
        # Repeating a job from the recipe beside its export leaves that recipe as it is.
        repeats_recipe = self._is_input(recipe_path) and load_recipe(recipe_path) == plan.recipe
        wanted = {
            "test": len(plan.split.test) > 0,
            "report": self.report,
            "pdf": self.report and self.pdf,
            "recipe": not repeats_recipe,
        }
        return {part: path for part, path in files.items() if wanted.get(part, True)}

    def _is_input(self, path: Path) -> bool:
        return any(other and disk.is_same_file(path, other) for other in self.inputs)

    def check(self, plan: RunPlan) -> None:
        """Refuses an export that cannot be written, before any work is spent on it."""
        inputs = [*plan.dataset.table.input_paths, *self.inputs]
        check_targets(self.files(plan).values(), inputs, self.overwrite)
        if self.suffix == ".xlsx":
            check_fits_a_sheet(plan.lineage_rows)


@dataclass(frozen=True)
class Exported:
    files: dict[str, Path]
    notes: list[str]
