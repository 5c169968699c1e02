"""Tables, and reading and writing them."""
