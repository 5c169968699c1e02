"""Drawing code. It takes arrays and protocols, so that the results can import it."""
