"""HTML reports: single files that open offline. Each has a module here and a template that extends `base.html`."""
