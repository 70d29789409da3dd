"""The course's rules, one folder for each feature. A lower feature never imports a higher one."""
