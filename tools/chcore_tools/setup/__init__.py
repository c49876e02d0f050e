"""Getting to a finished build: packages, third-party sources, then CMake and Ninja."""
