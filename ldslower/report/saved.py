"""Reads a JSON report back, for a survey."""

from typing import Any

import msgspec

from ldslower.errors import LowerError
from ldslower.formats.documents import read_document
from ldslower.formats.report import FORMAT, VERSION, Report


def read_report(data: bytes) -> Report:
    document = read_document(data, FORMAT, VERSION, "report", dict[str, Any])
    try:
        return msgspec.convert(_completed(document, msgspec.inspect.type_info(Report)), Report)
    except msgspec.ValidationError as error:
        raise LowerError(f"it is not a whole report ({error})") from None


def _completed(value: Any, expected: msgspec.inspect.Type) -> Any:
    """Earlier releases wrote fewer fields under this version. Those that can be null, empty or false are made so."""
    kinds = msgspec.inspect
    if isinstance(expected, kinds.UnionType) and value is not None:
        return _completed(value, expected.types[0])
    if isinstance(expected, kinds.VarTupleType) and isinstance(value, list | None):
        return [_completed(item, expected.item_type) for item in value or ()]
    if isinstance(expected, kinds.DataclassType) and isinstance(value, dict):
        wanted = (field for field in expected.fields if field.required or field.name in value)
        return {field.name: _completed(value.get(field.name), field.type) for field in wanted}
    return False if value is None and isinstance(expected, kinds.BoolType) else value
