"""covey beside its peers. Run `python -m bench --help` from the top of the repository."""
