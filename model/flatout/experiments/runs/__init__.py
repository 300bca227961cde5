"""What do many runs of a model come to?"""
