"""Pearson's, Spearman's and Kendall's coefficients of one pair of columns."""
