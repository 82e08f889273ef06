"""The plots of a fit. Import these modules only when a picture is wanted."""
