"""Reading text however it was saved, and writing files whole or not at all."""

import codecs
import os
import uuid
from pathlib import Path


def decode_text(data: bytes) -> tuple[str, str | None]:
    """The text, and the name of its encoding where that is not plain UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace"), "UTF-16"
    marked = data.startswith(codecs.BOM_UTF8)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8"), "UTF-8 with a byte order mark" if marked else None
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace"), "Windows-1252"


def write_atomic(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace `path` in one step, so that a killed process never leaves half a file.

    `durable` also survives a power cut, at the cost of waiting for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
