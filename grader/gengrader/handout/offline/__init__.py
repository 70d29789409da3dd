"""What runs on a student's own computer, as the handout's `load_solution.py`.

The grader never imports this. It and what it takes from the grader, `runtime/script/program.py` above all,
may need only NumPy, pytest and Python 3.10, on any system.
"""
