"""Which files an export consists of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import words
from ..errors import UserError
from ..files.saving import check_targets
from ..files.sheet import check_fits_a_sheet
from ..runs import RunPlan

FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV file", ".parquet": "Parquet file"}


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
        if self.path.suffix.lower() not in FORMATS:
            raise UserError(
                f"{words.quoted(self.path.name)} must end in {words.listing(FORMATS, last='or')}."
            )
        return self.path.suffix.lower()

    def possible_files(self) -> dict[str, Path]:
        endings = {"report": "report.html", "pdf": "report.pdf", "recipe": "recipe.json"}
        if self.suffix != ".xlsx":
            endings = {
                "test": f"test{self.suffix}",
                "lineage": f"lineage{self.suffix}",
                "readme": "readme.txt",
            } | endings
        return {"rows": self.path} | {
            part: self.path.with_name(f"{self.path.stem}.{ending}") for part, ending in endings.items()
        }

    def files(self, plan: RunPlan) -> dict[str, Path]:
        files = self.possible_files()
        recipe = files["recipe"]
        # Repeating a job from the recipe beside its export leaves that recipe as it is.
        repeated = recipe.is_file() and any(
            path and path.exists() and recipe.samefile(path) for path in self.inputs
        )
        wanted = {
            "test": len(plan.split.test) > 0,
            "report": self.report,
            "pdf": self.report and self.pdf,
            "recipe": not (repeated and recipe.read_bytes() == plan.recipe.to_json()),
        }
        return {part: path for part, path in files.items() if wanted.get(part, True)}

    def check(self, plan: RunPlan) -> None:
        check_targets(
            self.files(plan).values(), [plan.dataset.table.source.path, *self.inputs], self.overwrite
        )
        if self.suffix == ".xlsx":
            check_fits_a_sheet(plan.lineage_rows)


@dataclass(frozen=True)
class Exported:
    files: dict[str, Path]
    notes: list[str]
