"""Working something out once for a domain, which cannot be hashed."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from ebench.domain.spec import Domain

T = TypeVar("T")


def once_per_domain(function: Callable[[Domain], T]) -> Callable[[Domain], T]:
    """Keeps the result for as long as the domain lives. So the result must not refer to the domain."""
    results: dict[int, T] = {}

    @wraps(function)
    def cached(domain: Domain) -> T:
        if id(domain) not in results:
            results[id(domain)] = function(domain)
            weakref.finalize(domain, results.pop, id(domain), None)
        return results[id(domain)]

    return cached
