"""The partitions. Each key is the slug of a spec that the store keeps."""

from collections.abc import Sequence
from contextlib import suppress

import dagster as dg
from sqlalchemy.exc import IntegrityError

domains = dg.DynamicPartitionsDefinition(name="domain")
agents = dg.DynamicPartitionsDefinition(name="agent")
domains_by_agents = dg.MultiPartitionsDefinition({"domain": domains, "agent": agents})


def add_partitions(
    instance: dg.DagsterInstance, domain_keys: Sequence[str], agent_keys: Sequence[str] = ()
) -> None:
    for partitions, keys in ((domains, domain_keys), (agents, agent_keys)):
        for key in keys:
            with suppress(IntegrityError):  # another process has just added it
                instance.add_dynamic_partitions(str(partitions.name), [key])


def pair_key(domain: str, agent: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"domain": domain, "agent": agent})


def pair(context: dg.AssetExecutionContext) -> tuple[str, str]:
    """The slugs of the run's domain and agent."""
    keys = domains_by_agents.get_partition_key_from_str(context.partition_key).keys_by_dimension
    return keys["domain"], keys["agent"]
