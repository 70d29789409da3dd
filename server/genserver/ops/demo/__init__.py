"""The sample class of `serve --demo`. No one in it is real."""
