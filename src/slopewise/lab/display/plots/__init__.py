"""The pictures of these results. Importing one loads Matplotlib."""
