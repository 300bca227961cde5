"""Which change helps most, which staffing meets a target, and how sure is that?"""
