#!/bin/sh
# ChCore's shell runs this. The server starts in ring 0, and keeps its total when it moves out.
lift skeleton &
skeleton-client 2 | grep '^2$' || exit 1
migrate skeleton user || exit 1
skeleton-client 40 | grep '^42$' || exit 1
echo passed
