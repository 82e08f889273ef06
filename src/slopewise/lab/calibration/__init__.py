"""A calibration run: its sheet, a curve for each analyte, and the tables that follow."""
