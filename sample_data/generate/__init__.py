"""The seeded generator of both synthetic samples: `python -m kinegraph.sample_data.generate`."""
