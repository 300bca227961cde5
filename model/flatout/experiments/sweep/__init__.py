"""What happens over a range of a setting?"""
