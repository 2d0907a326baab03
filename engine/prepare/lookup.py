"""Looks up further columns in another table, by a key. The rows stay as they are."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits, words
from ..arrays import Ints, Mask, fingerprint
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..steps import LookUp
from ..table import dates, naming
from ..table.cells import Tag, Texts, containing, matches, number_texts, replace_where, to_mask
from ..table.column import Column, category_keys
from ..table.dates import DateSpelling
from ..table.numbers import NumberSpelling
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conventions import Part, adapt, read_like, shared_convention
from .formats import combined_formats
from .matching import NO_MATCH
from .sources import Sources, having_read, notes_on_reading
from .stacked_columns import blank_cells

_EXAMPLES = 3
_NAMES_LISTED = 12
_PADDED = r"^0+(\d+)$"


def look_up(step: LookUp, table: Table, sources: Sources, progress: Progress) -> tuple[Table, AppliedStep]:
    other = sources.table(step.file, step.sheet, progress)
    title = other.title_beside(table)
    key, their_key = _key_columns(step, table, other)
    wanted = _wanted_columns(step, other, their_key)
    if other.reopened.problem:
        raise UserError(other.reopened.problem)
    if not wanted or not len(other):
        raise UserError(
            f"There is nothing to look up in {title}. It needs rows, and a column besides the key."
        )
    limits.check_size(len(table), len(table.columns) + len(wanted))

    progress.step("Looking up the columns")
    their_rows = _matching_rows(key, their_key, wanted, title)
    names = _free_names(table, wanted)

    def fetch(index: int) -> tuple[Column, bool]:
        return _fetch(Part(other, wanted[index]), their_rows, table, names[index])

    fetched = list(in_parallel(fetch, range(len(wanted)), progress))
    preparation = replace(table.preparation, looked_up=(*table.preparation.looked_up, other.row_sources[0]))
    joined = replace(
        table, columns=(*table.columns, *(column for column, _ in fetched)), preparation=preparation
    )
    guessed = [column.name for column, is_guessed in fetched if is_guessed]
    joined = having_read(joined.doubting([*table.doubtful_columns, *guessed]), [other])

    is_unmatched = their_rows == NO_MATCH
    effect = f"{words.count(np.count_nonzero(~is_unmatched))} matched"
    notes = notes_on_reading(other, table)
    if is_unmatched.any():
        effect = f"{effect}, {np.count_nonzero(is_unmatched):,} unmatched"
        notes.insert(0, _unmatched_note(key, is_unmatched, title))
    if renamed := [name for name, column in zip(names, wanted, strict=True) if name != column.name]:
        notes.append(f"Looked-up columns whose names were taken are called {words.names(renamed)}.")
    listed = words.names((column.name for column in wanted), _NAMES_LISTED)
    sentence = f"Look up {listed} in {title} by {words.quoted(key.name)}"
    return joined, AppliedStep(sentence, effect, tuple(notes))


def _key_columns(step: LookUp, table: Table, other: Table) -> tuple[Column, Column]:
    """If one of them holds dates, both are read as dates."""
    index, their_index = table.index_of(step.on), other.index_of(step.their_key or step.on)
    key, their_key = table.columns[index], other.columns[their_index]
    if other.row_sources[0].is_same_as(table.row_sources[0]) and key.name == their_key.name:
        raise UserError("That is the table itself. Choose the other file or sheet that has the columns.")
    if "date" in (key.kind, their_key.kind):
        return table.read_as(index, "date"), other.read_as(their_index, "date")
    return key, their_key


def _wanted_columns(step: LookUp, other: Table, their_key: Column) -> list[Column]:
    if step.columns:
        return [other.columns[index] for index in dict.fromkeys(map(other.index_of, step.columns))]
    return [column for column in other.columns if column.name != their_key.name]


def _free_names(table: Table, wanted: list[Column]) -> list[str]:
    taken = {naming.key_of(column.name) for column in table.columns}
    return [
        naming.unused(column.name if table.find(column.name) is None else f"{column.name} (looked up)", taken)
        for column in wanted
    ]


def _level_keys(column: Column) -> Texts:
    """Equal for cells that people take for the same key, and null for blanks."""
    cells, values = column.cells, column.by_level
    keys = category_keys(cells.texts)
    has_spaces = matches(keys, r"[\s\x{a0}]")
    keys = replace_where(
        keys, has_spaces, pc.replace_substring_regex(keys.filter(has_spaces), r"[\s\x{a0}]+", " ")
    )
    has_value = ~np.isnan(values)
    if column.kind == "date":
        keys = replace_where(keys, has_value, DateSpelling(dates.ISO_MOMENT).write(values[has_value]))
    elif isinstance(column.spelling, NumberSpelling):
        # Bare digits stay as written: their zeros may matter, and a float holds only so many.
        is_bare = to_mask(pc.ascii_is_decimal(keys))
        if column.spelling.decimal == ",":
            # Here 1.000 is a thousand, though its key is 1.
            is_bare = is_bare & ~containing(cells.texts, ".")
        is_spelled = has_value & matches(keys, r"^[-+]?[\d.,' ]+$") & ~is_bare
        keys = replace_where(keys, is_spelled, number_texts(values[is_spelled]))
    return pc.if_else(cells.empty | (cells.tags == Tag.ERROR), pa.scalar(None, pa.string()), keys)


def _positions(keys: Texts, among: Texts) -> Ints:
    return pc.index_in(keys, value_set=among, skip_nulls=True).fill_null(NO_MATCH).to_numpy()


def _match_keys(keys: Texts, distinct_theirs: Texts) -> Ints:
    """007 matches 7 only if each table has just one way to write that number."""
    positions = _positions(keys, distinct_theirs)
    if (positions != NO_MATCH).all():
        return positions
    unpadded, theirs_unpadded = _unpadded_if_unique(keys), _unpadded_if_unique(distinct_theirs)
    for own, theirs in ((unpadded, distinct_theirs), (keys, theirs_unpadded)):
        loose = _positions(own, theirs)
        is_safe = _positions(unpadded, theirs_unpadded) == loose
        positions = np.where((positions == NO_MATCH) & is_safe, loose, positions)
    return positions


def _unpadded_if_unique(keys: Texts) -> Texts:
    """The keys without leading zeros, with nulls for those that would then equal a different key."""
    distinct = pc.dictionary_encode(keys)
    unpadded = pc.replace_substring_regex(distinct.dictionary, _PADDED, r"\1")
    groups = pc.dictionary_encode(unpadded).indices.to_numpy()
    is_shared = np.bincount(groups)[groups] > 1
    return pc.if_else(is_shared, pa.scalar(None, pa.string()), unpadded).take(distinct.indices)


def _matching_rows(key: Column, their_key: Column, wanted: list[Column], title: str) -> Ints:
    """For each row, the first row of the other table that has its key."""
    encoded = pc.dictionary_encode(_level_keys(their_key))
    their_groups = encoded.indices.fill_null(NO_MATCH).to_numpy()[their_key.cells.codes]
    groups = _match_keys(_level_keys(key), encoded.dictionary)[key.cells.codes]

    # One more entry than there are keys, so that NO_MATCH picks itself.
    first_rows = np.full(len(encoded.dictionary) + 1, NO_MATCH)
    keyed_rows = np.flatnonzero(their_groups != NO_MATCH)
    first_rows[their_groups[keyed_rows[::-1]]] = keyed_rows[::-1]

    contents = fingerprint((column.values() for column in wanted), len(their_groups))
    differing = keyed_rows[contents[keyed_rows] != contents[first_rows[their_groups[keyed_rows]]]]
    conflicts = np.unique(their_groups[differing])
    conflicts = conflicts[np.isin(conflicts, groups)]
    if len(conflicts):
        examples = words.names(their_key.cells.at(first_rows[conflicts[:_EXAMPLES]]))
        raise UserError(
            f"{words.quoted(their_key.name)} does not pick one row of {title}: "
            f"different rows repeat {words.count(len(conflicts), 'key')}, such as {examples}. "
            "Keep one row for each key there, or look up only the columns in which those rows agree."
        )
    return first_rows[groups]


def _fetch(part: Part, their_rows: Ints, table: Table, name: str) -> tuple[Column, bool]:
    """The column for the table's rows, and whether its values rest on a guess."""
    convention = shared_convention(table, [part])
    adapted = adapt(part, table, convention)
    matched = np.flatnonzero(their_rows != NO_MATCH)
    cells = blank_cells(table, len(table)).with_rows(matched, adapted.cells.take(their_rows[matched]))
    formats = adapted.lend_formats(table.row_keys[matched], their_rows[matched])
    column = read_like(part.column, cells.take(slice(None)), convention)
    return replace(column, name=name, sheet_format=combined_formats([formats])), convention.is_guessed


def _unmatched_note(key: Column, is_unmatched: Mask, title: str) -> str:
    rows = words.count(np.count_nonzero(is_unmatched))
    levels = np.unique(key.cells.codes[is_unmatched])
    levels = levels[~key.cells.empty[levels]]
    name = words.quoted(key.name)
    if not len(levels):
        return f"The looked-up columns are blank in {rows} with no {name}."
    examples = words.names(key.cells.texts.take(levels[:_EXAMPLES]).to_pylist())
    return (
        f"The looked-up columns are blank in {rows} whose {name} has no match in {title}, such as {examples}."
    )
