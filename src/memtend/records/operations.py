"""Names of the built-in operations, as reports and the journal spell them."""

MERGE = "merge_notes"
SUPERSEDE = "supersede_note"
RE_EMBED = "re_embed_notes"
RE_EMBED_ENTITY = "re_embed_entities"
DROP_VECTOR = "drop_vectors"
DECAY = "decay_note"
SUPPRESS = "suppress_note"
ARCHIVE = "archive_note"
PURGE = "purge_note"
ADD_FACT = "add_fact"
RESTATE = "count_restatement"
ADD_ENTITY = "add_entity"
EDIT_ENTITY = "edit_entity"
MERGE_ENTITIES = "merge_entities"
SET_ATTRIBUTE = "set_attribute"
OFFER_ATTRIBUTE = "offer_attribute"
RETIRE_ATTRIBUTE = "retire_attribute"
TRIM_HISTORY = "trim_attribute_history"
ADD_RULE = "add_rule"
REWORD = "reword_notes"
MOVE = "move_note"

CORRECT = "correct"
FORGET = "forget"
PIN = "pin"
UNPIN = "unpin"
RESTORE = "restore"
UNDO = "undo"
REOPEN = "reopen"
ERASE = "erase"
SEAL = "seal"
APPROVE_RULE = "approve_rule"
REVOKE_RULE = "revoke_rule"

EMBEDDING = (RE_EMBED, RE_EMBED_ENTITY)
# Vectors follow from the text, so these build on nothing and leave nothing to take back.
ON_VECTORS = (*EMBEDDING, DROP_VECTOR)
# The operation that a person overrules by restoring a note of this status.
RETIRED_BY = {"merged": MERGE, "superseded": SUPERSEDE, "suppressed": SUPPRESS, "archived": ARCHIVE}
