"""What is modelled, and the rows of that model as matrices."""
