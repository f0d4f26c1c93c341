"""Dice, bowls and choices as they arrive, thrown, typed or photographed, and the questions that they raise."""
