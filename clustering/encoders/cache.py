"""Vectors kept on disk by model and text, in one SQLite file that several processes can share."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np

from clustering.errors import ClusteringError

TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"


class VectorCache:
    def __init__(self, connection: sqlite3.Connection, model: str) -> None:
        self.connection, self.model = connection, model

    def _key(self, text: str) -> bytes:
        return sha256(f"{self.model}\0{text}".encode()).digest()

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        query = "SELECT vector FROM vectors WHERE key = ?"
        rows = {text: self.connection.execute(query, [self._key(text)]).fetchone() for text in texts}
        return {text: np.frombuffer(row[0], np.float32) for text, row in rows.items() if row}

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(self._key(text), vector.tobytes()) for text, vector in vectors.items()]
        with self.connection:
            self.connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


@contextmanager
def open_cache(folder: Path | None, kind: str, source: str) -> Iterator[VectorCache]:
    """The cache of one model. Without a folder it lasts as long as the block."""
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    file = folder / "vectors.sqlite3" if folder else ":memory:"
    try:
        with closing(sqlite3.connect(file, timeout=60)) as connection:
            connection.execute(TABLE)
            yield VectorCache(connection, f"{kind} {source} {_version(Path(source))}")
    except sqlite3.Error as error:
        raise ClusteringError(f"The cache {file} cannot be used: {error}. It is safe to delete.") from error


def _version(path: Path) -> list[tuple[int, int]]:
    """Sizes and times of a local model's files, so that a model trained again in place starts afresh."""
    files = (file.stat() for file in sorted([path, *path.glob("**/*")]) if file.is_file())
    return [(file.st_size, file.st_mtime_ns) for file in files]
