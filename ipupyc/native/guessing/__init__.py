"""Guesses the type of every value in a program, by running it abstractly.

A guess need not be right. Native code checks each one that it relies on, and leaves to the
interpreter if the check fails, so a wrong guess costs time and never changes a result.
"""
