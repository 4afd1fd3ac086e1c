"""Every set of weights that is fitted. A task may use the weights of those before it."""

from review.training import headers
from review.training.fitting import Task

TASKS: tuple[Task, ...] = (*headers.TASKS,)
