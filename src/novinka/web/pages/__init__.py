"""A file for each subject. Whatever `route` declares in this folder is served."""
