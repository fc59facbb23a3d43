"""The ways in which an estimate looks at the data. Each gives a barcode, and a score for each bar."""
