"""Each module races one topic against its peers."""
