"""The project file: the data as it was read, the choices, and the runs with their scores."""
