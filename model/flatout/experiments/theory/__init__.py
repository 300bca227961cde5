"""What does queueing theory say?"""
