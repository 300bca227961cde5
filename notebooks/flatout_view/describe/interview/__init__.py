"""Describe your team: ten questions that write a model."""
