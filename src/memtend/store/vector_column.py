"""The column type of a vector: float32 bytes to memtend, and plain bytes to both databases."""

import struct

import numpy as np
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_HEADER = struct.Struct(">HH")  # the dimensions, and a reserved zero


class _Packed(TypeDecorator[bytes]):
    """In pgvector's binary form, so that the server alone can convert a column that had that type."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and _HEADER.pack(len(value) // 4, 0) + np.frombuffer(value, "<f4").astype(">f4").tobytes()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and np.frombuffer(value, ">f4", offset=_HEADER.size).astype("<f4").tobytes()


VectorData = LargeBinary().with_variant(_Packed(), "postgresql")
