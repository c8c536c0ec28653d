"""The embedder, the judge and the background model, with their files and runtime."""
