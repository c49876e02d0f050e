# `chcore posix` links this with each batch of the Open POSIX Test Suite.
chcore_library(posix_batch SOURCES main.c)
