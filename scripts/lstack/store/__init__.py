"""The SQLite file and its spool. All of the SQL is here."""
