"""`memtend ui`: the review desk in a browser. Needs the `ui` extra."""
