"""What a study can turn in a model, and the settings that turn it."""
