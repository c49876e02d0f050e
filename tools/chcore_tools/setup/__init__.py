"""Everything that must be installed, fetched or built before CMake can run."""
