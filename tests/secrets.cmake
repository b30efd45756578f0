# Key files, core dumps and output files.
