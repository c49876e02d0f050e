"""The Open POSIX Test Suite: choosing its tests, building them and running them."""
