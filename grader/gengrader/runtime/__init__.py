"""What runs in the sandbox's own processes: the zygote, its kits, and the children that it forks.

The grader starts `zygote` as a program. Only the handout imports any of this, to bundle `script`.
"""
