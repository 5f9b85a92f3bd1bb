"""One reader for every input section of the project file."""
