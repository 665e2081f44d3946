"""Tasks as Harbor's folders. An agent's container gets a client, and nothing else of ours.

A sidecar serves the tools and records the calls. A verifier, in a container of its own, replays and grades them.
"""
