"""Pictures of results, on Matplotlib. Import these modules only when a picture is wanted."""
