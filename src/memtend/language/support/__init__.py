"""Does a conversation support a note? Words first, then the judge, then the background model."""
