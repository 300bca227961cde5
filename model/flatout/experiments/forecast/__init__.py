"""How many by when?"""
