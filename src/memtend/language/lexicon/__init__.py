"""What the rules know about English, as plain lists."""
