"""The steps that prepare a table: their list, and a dialog for each kind."""
