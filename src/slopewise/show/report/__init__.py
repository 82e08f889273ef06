"""What every HTML report is made with."""
