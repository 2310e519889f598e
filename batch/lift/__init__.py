"""Lift: the views after a launch, over those that a model of the weeks before it forecasts."""
