"""What tells that a file was loaded before: as it is, packed otherwise, or when it was shorter."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pgreel.batch.loaders.content import open_content

CHUNK = 2**20


def fingerprint(path: Path, earlier_sizes: Iterable[int]) -> dict[str, Any]:
    """The digest and size of its content. `starts` has the digests of that content's beginnings
    of the earlier sizes, and of the file as it is packed."""
    digest, size, starts = hashlib.sha256(), 0, []
    with open_content(path) as content:
        for end in [*sorted(earlier_sizes), 2**63]:
            while chunk := content.stream.read(min(CHUNK, end - size)):
                digest.update(chunk)
                size += len(chunk)
            starts.append(digest.hexdigest())
    if size != path.stat().st_size:
        with path.open("rb") as file:
            starts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return {"sha256": digest.hexdigest(), "bytes": size, "starts": starts}
