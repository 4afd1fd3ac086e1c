"""Every set of weights that is fitted. A task may use the weights of those before it."""

from review.training import amounts, contracts, headers
from review.training.fitting import Task

TASKS: tuple[Task, ...] = (
    *contracts.TASKS,
    *headers.TASKS,
    amounts.AMOUNTS,
    amounts.TOTAL,
)
