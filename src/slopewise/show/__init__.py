"""The toolkit with which results are shown. It knows no statistic."""
