"""Results for people: text, the command line, plots and HTML."""
