"""Plain typed data. Nothing here reads or writes anything."""
