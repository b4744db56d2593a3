"""What all problems and algorithms build on: kernels, their contracts, and the evaluator."""
