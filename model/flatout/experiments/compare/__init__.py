"""Does an option help?"""
