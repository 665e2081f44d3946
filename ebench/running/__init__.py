"""Which trials to play, playing them, and keeping them. The modules are imported apart."""
