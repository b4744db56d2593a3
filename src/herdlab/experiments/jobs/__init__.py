"""Which runs are missing, and the jobs that compute them."""
