"""Tables, migrations, search indexes and the journal: all the SQL."""
