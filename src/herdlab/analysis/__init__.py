"""From stored results to tables, statistics, figures, exports and pages."""
