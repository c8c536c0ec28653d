"""What happens on the request path: recall."""
