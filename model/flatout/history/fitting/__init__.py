"""From a log to a model. docs/methods.md gives the method."""
