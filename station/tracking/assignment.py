"""The assignment problem, by shortest augmenting paths. SciPy solves it too, but for 40 MB of a Pi's memory."""

import numpy as np

from vision.pixels import Array


def cheapest_assignment(costs: Array) -> list[int]:
    """A column for each row, none used twice, at the least total cost. Costs are finite, and rows are no more."""
    rows, columns = costs.shape
    row_price, column_price = np.zeros(rows), np.zeros(columns + 1)
    holder = np.full(columns + 1, -1)  # the last column is where each new row waits
    for new_row in range(rows):
        holder[columns], column = new_row, columns
        distance, via = np.full(columns + 1, np.inf), np.zeros(columns + 1, int)
        reached = np.zeros(columns + 1, bool)
        while (row := holder[column]) >= 0:
            reached[column] = True
            reduced = np.append(costs[row], np.inf) - row_price[row] - column_price
            nearer = ~reached & (reduced < distance)
            distance[nearer], via[nearer] = reduced[nearer], column
            column = int(np.where(reached, np.inf, distance).argmin())
            step = distance[column]
            row_price[holder[reached]] += step
            column_price[reached] -= step
            distance[~reached] -= step
        while column != columns:
            holder[column], column = holder[via[column]], int(via[column])
    return [int(np.flatnonzero(holder[:columns] == row)[0]) for row in range(rows)]
