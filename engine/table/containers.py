"""Whatever a scikit-learn user passes as X and y: into pandas, and back into the same sort of container."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from .. import limits
from ..arrays import Ints
from ..errors import UserError

Container: TypeAlias = pd.DataFrame | pd.Series | sparse.sparray | sparse.spmatrix | ArrayLike


def _as_array(data: Container) -> np.ndarray:
    """A list may mix numbers with strings, which numpy would turn into strings throughout."""
    return np.array(data, dtype=object) if isinstance(data, list | tuple) else np.asarray(data)


def as_frame(X: Container) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        frame = X
    elif sparse.issparse(X):
        matrix = sparse.csr_array(X)
        limits.check_size(*matrix.shape)
        frame = pd.DataFrame(matrix.toarray())
    else:
        array = _as_array(X)
        if array.ndim != 2:
            raise UserError("X must have two dimensions, with a row for each sample and rows of one length.")
        frame = pd.DataFrame(array, dtype=object if array.dtype.kind in "OSU" else None)
    if frame.empty:
        raise UserError(f"X has the shape {frame.shape}. It needs at least one row and one column.")
    return frame


def as_labels(y: Container, rows: int) -> pd.Series:
    """One label a row. Where y has a 0/1 column for each class, the label is that column's position."""
    if y is None:
        raise UserError("Resampling requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        labels = pd.Series(y)
    elif isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        labels = y.iloc[:, 0]
    else:
        labels = _labels_in(_as_array(y))
    if len(labels) != rows:
        raise UserError(f"X has {rows:,} rows and y has {len(labels):,}. Give one label for each row.")
    _check_labels(labels)
    return labels


def _labels_in(array: np.ndarray) -> pd.Series:
    if array.ndim == 1 or array.shape[1:] == (1,):
        return pd.Series(array.ravel())
    if array.ndim != 2:
        raise UserError("y must hold one label for each row of X.")
    marked = array == 1
    if not (marked | (array == 0)).all() or (marked.sum(axis=1) != 1).any():
        raise UserError("Multilabel and multioutput targets are not supported. Give each row one class.")
    return pd.Series(marked.argmax(axis=1))


def _check_labels(labels: pd.Series) -> None:
    try:
        distinct = labels.drop_duplicates().tolist()
    except TypeError:
        raise UserError("y must hold one label for each row of X.") from None
    if labels.isna().any() or any(isinstance(label, str) and not label.strip() for label in distinct):
        raise UserError("y has blank labels. Drop those rows, or give them a class.")
    has_fractions = any(
        isinstance(label, float | np.floating) and not label.is_integer() for label in distinct
    )
    if has_fractions and not isinstance(labels.dtype, pd.CategoricalDtype):
        raise UserError("Unknown label type: continuous. y must hold classes, not measurements.")
    if len(distinct) < 2:
        raise UserError(f"y has only one class, {distinct[0]!r}, so there is nothing to balance.")


def frame_like(X: Container, frame: pd.DataFrame) -> Container:
    """The frame in the sort of container that X is."""
    if isinstance(X, pd.DataFrame):
        return frame
    if isinstance(X, sparse.sparray | sparse.spmatrix):
        return type(X)(frame.to_numpy()) if X.format == "csc" else type(X.tocsr())(frame.to_numpy())
    if isinstance(X, list | tuple):
        return frame.to_numpy().tolist()
    dtype = np.asarray(X).dtype
    # A new string may be longer than any real one, so numpy must choose the width.
    return frame.to_numpy().astype(dtype.kind if dtype.kind in "SU" else dtype, order="C")


def take_labels(y: Container, rows: Ints) -> Container:
    """Those rows of y, in the sort of container that y is."""
    if isinstance(y, pd.Series | pd.DataFrame):
        return y.iloc[rows]
    if isinstance(y, pd.Index | pd.api.extensions.ExtensionArray):
        return y.take(rows)
    taken = _as_array(y)[rows]
    if taken.shape[1:] == (1,):
        taken = taken.ravel()
    return taken.tolist() if isinstance(y, list | tuple) else taken
