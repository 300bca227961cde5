"""What marimo gains on the site: keeping and sharing edits, brushing rows, and more packages."""
