"""Asks GitHub for pull requests. It is handed the function that makes a request."""
