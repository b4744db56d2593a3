"""Samplers and operators: the low-level work behind the algorithms."""
