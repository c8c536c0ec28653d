"""Names of the built-in operations, as reports and the journal spell them."""

MERGE = "merge_notes"
SUPERSEDE = "supersede_note"
RE_EMBED = "re_embed_notes"
DROP_VECTOR = "drop_vectors"
DECAY = "decay_note"
SUPPRESS = "suppress_note"
ARCHIVE = "archive_note"
PURGE = "purge_note"

CORRECT = "correct"
PIN = "pin"
UNPIN = "unpin"
RESTORE = "restore"
UNDO = "undo"
ERASE = "erase"
APPROVE_RULE = "approve_rule"
REVOKE_RULE = "revoke_rule"

# The operation that a person overrules by restoring a note of this status.
RETIRED_BY = {"merged": MERGE, "superseded": SUPERSEDE, "suppressed": SUPPRESS, "archived": ARCHIVE}
