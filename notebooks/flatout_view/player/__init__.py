"""The frame of the page: the controls beside the replay, and the three views."""
