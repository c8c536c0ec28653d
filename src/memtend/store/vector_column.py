"""The column type of a vector: float32 bytes to memtend, a BLOB to SQLite, and pgvector's `vector` to PostgreSQL."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, LargeBinary, func
from sqlalchemy.types import UserDefinedType

_HEADER = struct.Struct(">HH")  # pgvector's binary form: the dimensions, a reserved zero, then big-endian floats


@dataclass
class PackedVector:
    """A vector in pgvector's binary form, which is many times quicker to send than its text."""

    data: bytes


def _pack(data: bytes) -> PackedVector:
    return PackedVector(_HEADER.pack(len(data) // 4, 0) + np.frombuffer(data, "<f4").astype(">f4").tobytes())


def _unpack(data: bytes | None) -> bytes | None:
    return data and np.frombuffer(data, ">f4", offset=_HEADER.size).astype("<f4").tobytes()


class _PgVector(UserDefinedType[bytes]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"  # of any size, since each agent chooses its embedder

    def bind_processor(self, dialect: object) -> Callable[[Any], PackedVector]:
        return _pack

    def column_expression(self, column: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return func.vector_send(column, type_=self)

    def result_processor(self, dialect: object, coltype: object) -> Callable[[Any], bytes | None]:
        return _unpack


VectorData = LargeBinary().with_variant(_PgVector(), "postgresql")
