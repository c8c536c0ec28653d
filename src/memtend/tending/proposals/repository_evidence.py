"""Evidence from the repository that a memory is about: a file, words in one, or a path that is not there."""

import os
import posixpath
import re

from memtend.jobs.proposals.checking import IN_REPOSITORY, MISSING, require_quote
from memtend.language import secrets
from memtend.records.proposal import Citation, Refused
from memtend.tending.rot.offers import Files
from memtend.tending.rot.repository import Repository

_MAX_BYTES = 5_000_000


def shown_by(repository: Repository, citation: Citation, about: str, source: Files) -> str:
    """In words, for a person. `about` is the text that it is evidence on."""
    path = posixpath.normpath(citation.id.partition(":")[2].strip())
    file = repository.root / path
    # Or a refusal would tell what a private file says.
    if not file.resolve().is_relative_to(repository.root) or repository.ignores(path) or path == ".":
        raise Refused(f"{path} is outside the repository or ignored by it, and so is no evidence")
    if citation.id.startswith(MISSING):
        if not re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w-]|\.\w)", about):
            raise Refused(f"the target does not name {path}")
        if found := repository.ending_in(path) or [path] * os.path.lexists(file):
            raise Refused(f"{found[0]} is in the repository")
        return f"{path} is not in the repository"
    if not os.path.lexists(file):
        raise Refused(f"the repository has no {path}; to cite that, write {MISSING}{path}")
    if file.resolve() in {(source.folder / name).resolve() for name in source.documents}:
        raise Refused(f"{path} is part of the memory; cite it by its id, not with {IN_REPOSITORY}")
    if citation.quote is None:
        return f"{path} is in the repository"
    if not file.is_file() or file.stat().st_size > _MAX_BYTES or not os.access(file, os.R_OK):
        raise Refused(f"{path} is no readable file of up to {_MAX_BYTES:,} bytes")
    require_quote(citation, secrets.masked(file.read_text("utf-8-sig", errors="replace")))
    return f'{path} says "{" ".join(citation.quote.split())}"'
