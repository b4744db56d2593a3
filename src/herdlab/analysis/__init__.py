"""From stored results to tables, statistics, figures and pages.

Each package here uses only those before it: `performance`, `statistics`, `reproduction`,
`exports`, `plots` and `pages`. They share these terms:

- A *cell* is one algorithm on one problem, as in a table. Its key is (algorithm, problem).
- A *class* is a problem with several instances, whose runs are pooled in one cell.
- A *grid* is a DataFrame with a row for each algorithm and a column for each problem.
- A *merit* is a number that is higher for a better result, whether the problem is maximised or not.
"""
