"""Vector quantization: codebooks, and images made of them."""
