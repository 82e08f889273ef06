"""Tests of the assumptions of the model, and the judgement that weighs them together."""
