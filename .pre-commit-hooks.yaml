- id: memtend-audit
  name: memtend audit
  description: Fails if the project's agent memory holds a credential or names a file that is gone.
  entry: memtend audit
  args: ["--fail-on", "secret,dead_reference"]
  language: python
  pass_filenames: false
  # Deleting a file can kill a reference, and pre-commit passes no deleted file to a hook.
  always_run: true
