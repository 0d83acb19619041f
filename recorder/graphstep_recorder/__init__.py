"""All of Graphstep that runs in the user's interpreter. The scripts beside this package are its entry points."""
