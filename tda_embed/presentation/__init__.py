"""Results for people: text, the command line and HTML."""
