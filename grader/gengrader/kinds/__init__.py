"""One module for each kind of question, with all that is particular to it.

Other packages import only `base`, which is the interface, and never test a question's type.
"""
