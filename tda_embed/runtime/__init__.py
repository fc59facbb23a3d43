"""How work runs: compilation, threads, progress, the memory budget and plugins. No mathematics."""
