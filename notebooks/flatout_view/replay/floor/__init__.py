"""The factory floor. Most of it is TypeScript."""
