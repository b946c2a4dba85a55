"""Documents from the web: a SearXNG instance finds them, and a polite, guarded fetcher reads them."""
