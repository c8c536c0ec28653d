"""Claude Code's hooks: a quick `hook` for each event, and a `resident` process that keeps the models loaded."""
