"""fork, exec, process groups, limits and mappings, in every placement."""

from harness import guest_cases

test_in_every_placement = guest_cases("forks", "forks && lift forks && lift --shared forks")
