"""Every use of numba's private interfaces. A new version of numba may need changes here.

Each of them is used because the public way is missing, or costs far more time.
"""
