"""The factory on SimPy. It owns the semantics that docs/semantics.md describes.

Start at `factory`, which has the order of an instant. `door` brings tickets in and sees them out,
`station` decides who works on what, and `luck` how long that takes and how it ends.
"""
