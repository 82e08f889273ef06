"""The statistics that the plots of a fit draw."""
