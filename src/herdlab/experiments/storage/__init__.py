"""Finished runs on disk, and the results that are collected from them."""
