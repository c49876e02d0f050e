"""What every other package uses: paths, errors, options, files, child processes and flags."""
