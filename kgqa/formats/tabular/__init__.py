"""Loading tables from text, workbooks, Parquet, JSON, data frames and SQLite, before anything is guessed."""
