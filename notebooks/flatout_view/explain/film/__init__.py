"""The other architecture: salabim runs the factory, and draws it while it runs.

Importing this package needs neither salabim nor Pillow; `render` does.
"""

from flatout_view.explain.film.rendering import FRAMES, FRAMES_A_SECOND, Film, can_render, render

__all__ = ["FRAMES", "FRAMES_A_SECOND", "Film", "can_render", "render"]
