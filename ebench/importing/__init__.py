"""A domain from a database: `sources` reads its schema, and `drafting` writes the first YAML."""
