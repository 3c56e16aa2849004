"""What all pages and commands share: forms, lists, filters, exports, charts, jobs, the cache."""
