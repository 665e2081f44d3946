"""The partitions. Each key is the slug of a spec that the store keeps."""

from collections.abc import Sequence

import dagster as dg

domains = dg.DynamicPartitionsDefinition(name="domain")
agents = dg.DynamicPartitionsDefinition(name="agent")
domains_by_agents = dg.MultiPartitionsDefinition({"domain": domains, "agent": agents})


def add_partitions(
    instance: dg.DagsterInstance, domain_keys: Sequence[str], agent_keys: Sequence[str] = ()
) -> None:
    instance.add_dynamic_partitions(str(domains.name), domain_keys)
    instance.add_dynamic_partitions(str(agents.name), agent_keys)


def pair_key(domain: str, agent: str) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({"domain": domain, "agent": agent})


def pair(context: dg.AssetExecutionContext) -> tuple[str, str]:
    """The slugs of the run's domain and agent."""
    keys = domains_by_agents.get_partition_key_from_str(context.partition_key).keys_by_dimension
    return keys["domain"], keys["agent"]
