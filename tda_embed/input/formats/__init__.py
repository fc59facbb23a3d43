"""Files. `binary` is light; the modules for text need Arrow, and are imported when text arrives."""
