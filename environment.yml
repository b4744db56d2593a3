# The versions are those of requirements.lock; a test holds them together.
name: herdlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - llvmlite=0.50.0
  - numba=0.68.0
  - numpy=2.4.6
  - scipy=1.17.1
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .
