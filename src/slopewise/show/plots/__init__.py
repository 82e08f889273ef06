"""What pictures are drawn with. Import these modules only when a picture is wanted."""
