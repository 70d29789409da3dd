"""Running student code where it can reach nothing that is not its own.

Three kinds of process take part. The grader (`runner`, `zygote_handle`) starts a zygote, which
forks a child for each job. The child restricts itself (`guards`) before it reads anything, and
from then on the grader treats all that it sends (`replies`) as hostile. What the zygote and its
children run is in the package `runtime`.
"""
