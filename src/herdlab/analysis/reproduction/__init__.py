"""Our results against the tables and claims of the two publications."""
