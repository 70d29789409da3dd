"""Student code is a script, not a module: running only what the graded functions need.

All of this runs inside the sandbox, where a hostile file can harm nothing but its own grade. It
is a kindness and a speed-up, never a guard.
"""
