"""A student asks for another look at one question, and staff answer."""
