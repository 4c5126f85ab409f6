"""Practice questions with feedback, and each learner's progress."""
