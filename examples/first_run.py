from knapsack import profit

import herdlab

problem = herdlab.problem(profit, n=50, maximize=True)
result = herdlab.optimize(problem, "hea_plus", budget=20_000, seed=0)
print(result.value, result.x)
