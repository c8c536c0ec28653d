"""Text in, verdicts out: the embedder, the judge, vetoes and fact patterns."""
