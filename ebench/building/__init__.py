"""From a domain to a build, a checked stage at a time. The modules are imported apart."""
