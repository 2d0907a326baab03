"""The zip archive around a project: a manifest, one JSON document, and the arrays that it names."""

import io
import math
import zipfile
from typing import BinaryIO, TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

from .. import VERSION, limits
from ..arrays import Floats, Ints, Mask
from ..errors import UserError
from ..progress import Progress
from ..table.cells import Texts, raw_bytes

FORMAT = 1

_MANIFEST = "manifest.json"
_DOCUMENT = "project.json"
_NOTICE = (
    "This EvenSheet project holds the data itself: every row and column of the tables that were read. "
    "Share it only with those who may see them. A recipe shares the settings without the data."
)
_MAX_MANIFEST_BYTES = 100_000
_MAX_DOCUMENT_BYTES = 200_000_000
_COMPRESSED_BYTES = 100_000_000
"""Arrays beyond these are stored as they are. That bounds the time to save, and no project looks like a zip bomb."""
_MEMORY_PER_BYTE = 3
"""Integers are stored narrow, and widened when they are read."""
_NPY_VERSION = (1, 0)
_NPY_HEADER_BYTES = 128

ArrayName = str
Shape = tuple[int | None, ...]
"""None allows any length."""
Document = TypeVar("Document")


class Manifest(msgspec.Struct):
    format: int
    release: str = ""
    notice: str = ""


class TextsRecord(msgspec.Struct, frozen=True):
    lengths: ArrayName
    """In bytes."""
    joined: ArrayName


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is not as it was saved")


def _with_named_infinities(value: object) -> object:
    """JSON has no NaN or infinity, so they become "nan", "inf" and "-inf"."""
    if isinstance(value, dict):
        return {key: _with_named_infinities(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_named_infinities(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def _plain_number(number: np.generic) -> object:
    return number.item()


def _narrowed(array: NDArray[np.generic]) -> NDArray[np.generic]:
    if array.dtype.kind not in "iu" or not array.size:
        return array
    low, high = int(array.min()), int(array.max())
    return array.astype(np.min_scalar_type(high if low >= 0 else -max(-low, high + 1)), copy=False)


class Packer:
    """Gathers arrays, each once however many records name it."""

    def __init__(self) -> None:
        self._arrays: dict[int, tuple[ArrayName, NDArray[np.generic]]] = {}
        # Like the arrays, the texts are held so that nothing else can get their id.
        self._texts: dict[int, tuple[TextsRecord, Texts]] = {}

    def array(self, array: NDArray[np.generic]) -> ArrayName:
        name, _ = self._arrays.setdefault(id(array), (f"arrays/{len(self._arrays)}.npy", array))
        return name

    def optional(self, array: NDArray[np.generic] | None) -> ArrayName | None:
        return None if array is None else self.array(array)

    def texts(self, texts: Texts) -> TextsRecord:
        if id(texts) not in self._texts:
            plain = texts.cast(pa.binary())
            lengths = pc.binary_length(plain).to_numpy()
            joined = np.frombuffer(raw_bytes(plain) if lengths.any() else b"", np.uint8)
            self._texts[id(texts)] = (TextsRecord(self.array(lengths), self.array(joined)), texts)
        return self._texts[id(texts)][0]

    def write(self, stream: BinaryIO, document: msgspec.Struct, progress: Progress) -> None:
        manifest = msgspec.json.format(msgspec.json.encode(Manifest(FORMAT, VERSION, _NOTICE)))
        plain = _with_named_infinities(msgspec.to_builtins(document, enc_hook=_plain_number))
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, manifest, zipfile.ZIP_STORED)
            archive.writestr(_DOCUMENT, msgspec.json.encode(plain))
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            for done, (name, array) in enumerate(self._arrays.values()):
                progress.advance(done / len(self._arrays))
                narrowed = _narrowed(array)
                unpacked_bytes += _NPY_HEADER_BYTES + narrowed.nbytes
                if unpacked_bytes > limits.FILE_BYTES:
                    raise UserError(
                        f"The project would be larger than {limits.FILE_BYTES / 1e9:.0f} GB, the most that "
                        "EvenSheet opens. Save a recipe instead."
                    )
                if unpacked_bytes > _COMPRESSED_BYTES:
                    archive.compression = zipfile.ZIP_STORED
                # Straight into the archive: copying a large array whole would hold up the window.
                with archive.open(name, "w") as member:
                    npy.write_array(member, narrowed, _NPY_VERSION, allow_pickle=False)


class Unpacker:
    """Hands out arrays only in the type, shape and range that the caller expects."""

    def __init__(self, archive: zipfile.ZipFile, packed_bytes: int, progress: Progress) -> None:
        self._archive = archive
        self._progress = progress
        self._arrays: dict[tuple[ArrayName, DTypeLike | None], NDArray[np.generic]] = {}
        self._texts: dict[TextsRecord, Texts] = {}
        if _MANIFEST not in archive.namelist():
            raise UserError("It is not an EvenSheet project. Choose a file that EvenSheet saved.")
        manifest = msgspec.json.decode(self._bytes(_MANIFEST, _MAX_MANIFEST_BYTES), type=Manifest)
        if manifest.format > FORMAT:
            raise UserError("It was saved by a newer EvenSheet. Update EvenSheet to open it.")
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        if unpacked_bytes > limits.unpacked_bytes_allowed(packed_bytes):
            raise UserError(
                f"It would unpack to {unpacked_bytes / 1e9:.1f} GB, far more than a project of its size holds. "
                "Get a fresh copy."
            )
        limits.check_memory(_MEMORY_PER_BYTE * unpacked_bytes, "Opening it", "Close other programs.")

    def _bytes(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        self._progress.check()
        member = self._archive.getinfo(name)
        require(member.file_size <= limit, name)
        require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), name)
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)  # No more is unpacked than was declared.

    def document(self, record_type: type[Document]) -> Document:
        return msgspec.json.decode(
            self._bytes(_DOCUMENT, _MAX_DOCUMENT_BYTES), type=record_type, strict=False
        )

    def _array(
        self, name: ArrayName, kinds: str, dtype: DTypeLike | None, shape: Shape
    ) -> NDArray[np.generic]:
        if (name, dtype) not in self._arrays:
            data = self._bytes(name)
            stream = io.BytesIO(data)
            require(npy.read_magic(stream) == _NPY_VERSION, name)
            stored_shape, is_fortran, stored_type = npy.read_array_header_1_0(stream)
            require(stored_type.kind in kinds, name)
            # Unlike np.load, this takes no memory on the word of the header.
            flat = np.frombuffer(data, stored_type, offset=stream.tell())
            stored = flat.reshape(stored_shape, order="F" if is_fortran else "C")
            self._arrays[name, dtype] = stored.astype(dtype or stored_type.newbyteorder("="))
        array = self._arrays[name, dtype]
        require(array.ndim == len(shape), name)
        require(all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)), name)
        return array

    def floats(self, name: ArrayName, *shape: int | None) -> Floats:
        array = self._array(name, "f", None, shape)
        return array.view(array.dtype.name)

    def mask(self, name: ArrayName, length: int) -> Mask:
        return self._array(name, "b", np.bool_, (length,)).view(np.bool_)

    def ints(
        self, name: ArrayName, length: int | None, below: int, lowest: int = 0, dtype: str = "int64"
    ) -> Ints:
        array: Ints = self._array(name, "iu", dtype, (length,)).view(dtype)
        require(not array.size or (lowest <= array.min() and array.max() < below), name)
        return array

    def binaries(self, record: TextsRecord) -> pa.Array:
        joined = self._array(record.joined, "u", np.uint8, (None,))
        lengths = self.ints(record.lengths, None, len(joined) + 1)
        require(lengths.sum() == len(joined), record.lengths)
        offsets = np.r_[0, np.cumsum(lengths)].astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined)]
        return pa.Array.from_buffers(pa.binary(), len(lengths), buffers)

    def texts(self, record: TextsRecord) -> Texts:
        if record not in self._texts:
            self._texts[record] = self.binaries(record).cast(pa.string())  # Refuses what is not UTF-8.
        return self._texts[record]
