"""The checks of `chcore lint` that are more than one call of a linter."""
