"""One file a subject. Every `endpoint` in this folder is served."""
