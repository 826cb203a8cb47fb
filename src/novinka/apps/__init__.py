"""Reader apps: the Google Reader API as FreshRSS serves it, and private Atom feeds. These files only translate."""
