"""The files of SPSS, Stata and SAS."""

import io
import multiprocessing
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pyarrow as pa
import pyreadstat

from .. import limits, words
from ..errors import NeedsImportOptions, UserError
from ..progress import Progress
from ..table.cells import Cells
from .declared import DeclaredColumn, DeclaredTable
from .decoding import check_encoding
from .formats import Format
from .parquet import cells_from_arrow

Code = float | int | str

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_MEMORY_PER_CELL = 50
"""pyreadstat makes a Python object of each."""


def read_statistical(
    data: bytes, file_format: Format, encoding: str | None, progress: Progress
) -> DeclaredTable:
    """In a process of its own, since a damaged file can crash the library, and unsaved work with it."""
    reader = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    try:
        return progress.wait_for(reader.submit(_read, data, file_format, encoding))
    except BrokenProcessPool as error:
        raise _explain_failure(_PROGRAMS[file_format], error) from None
    finally:
        reader.shutdown(wait=False)


def _read(data: bytes, file_format: Format, encoding: str | None) -> DeclaredTable:
    """Dates become dates, missing codes become blanks, and codes that all have labels become those."""
    read = getattr(pyreadstat, f"read_{file_format}")
    options = {"output_format": "dict"}
    if encoding and file_format != "por":
        check_encoding(encoding)
        options["encoding"] = encoding
    # SPSS's missing codes are listed only when they are asked for.
    listing_missing = {"user_missing": True} if file_format == "sav" else {}
    try:
        _, metadata = read(io.BytesIO(data), metadataonly=True, **options, **listing_missing)
        _check_size(metadata.number_rows or 0, metadata.number_columns)
        values_by_name, labelled = read(io.BytesIO(data), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise _explain_failure(_PROGRAMS[file_format], error) from None

    columns = []
    for name in list(values_by_name):
        # A float of four bytes would otherwise turn 1.1 into 1.100000023841858.
        is_single = metadata.readstat_variable_types[name] == "float"
        values = pa.array(values_by_name.pop(name), pa.float32() if is_single else None, from_pandas=True)
        columns.append(_column(name, values, labelled.variable_value_labels.get(name, {})))
    return DeclaredTable(columns, _notes(columns, metadata))


def _check_size(rows: int, columns: int) -> None:
    limits.check_size(rows, columns)
    limits.check_memory(_MEMORY_PER_CELL * rows * columns, "Opening it", "Save the table as a CSV file.")


def _explain_failure(program: str, error: Exception) -> UserError:
    about_letters = any(
        word in str(error).lower() for word in ("encoding", "character set", "convert string")
    )
    if about_letters or isinstance(error, UnicodeError):
        return NeedsImportOptions(
            f"The text in this {program} file cannot be read. "
            "Choose its encoding in the import options (--encoding)."
        )
    return UserError(f"It is a damaged or cut-short {program} file. Get a fresh copy, or save it as .csv.")


def _column(name: str, values: pa.Array, labels: Mapping[Code, str]) -> DeclaredColumn:
    if labels:
        encoded = values.dictionary_encode()
        codes = encoded.dictionary.to_pylist()
        # Where only some have a label, as at the ends of a scale, the numbers are what was measured.
        if all(code in labels or code == "" for code in codes):
            texts = pa.array(_label_texts(codes, labels), pa.string()).take(encoded.indices)
            return DeclaredColumn(name, Cells.of(texts.fill_null("")), "category")
    return DeclaredColumn(name, cells_from_arrow(name, pa.chunked_array([values])))


def _label_texts(codes: list[Code], labels: Mapping[Code, str]) -> list[str]:
    """Codes that share a label, or whose label is blank, must stay apart."""
    uses = Counter(labels.get(code) for code in codes)
    texts = []
    for code in codes:
        label = labels.get(code, "")
        if code == "" or (label.strip() and uses[label] == 1):
            texts.append(label)
        else:
            texts.append(f"{label} ({str(code).removesuffix('.0')})".strip())
    return texts


def _notes(columns: list[DeclaredColumn], metadata: pyreadstat.metadata_container) -> list[str]:
    notes = []
    if labelled := [column.name for column in columns if column.kind]:
        notes.append(f"Value labels stand in place of the codes in {words.names(labelled)}.")
    if metadata.missing_ranges:
        notes.append(
            f"Codes that the file calls missing are blanks in {words.names(metadata.missing_ranges)}."
        )
    return notes
