"""Hashes that stay behind after an erasure or a purge, so that nothing brings the text back."""

from memtend.language.index import wording
from memtend.records.index import digest
from memtend.records.note import Note


def text_marker(note: Note) -> str:
    return digest("text", note.memory_id, wording(note.text))


def purge_marker(note: Note) -> str:
    return digest("purged", note.id, note.text)


def conversation_marker(memory_id: str, conversation_id: str) -> str:
    return digest("conversation", memory_id, conversation_id)
