# Jobs call the Python that runs Snakemake, by its path. This is all that they need besides.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - coreutils
