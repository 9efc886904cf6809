"""Runs the same jobs on bayou and on its peers. See `./dev bench --help`."""
