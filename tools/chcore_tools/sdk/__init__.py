"""The SDK: what goes into it, and how it is put in place."""
