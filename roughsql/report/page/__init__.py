"""Results for a reader who has never heard of rough sets: one offline page, or a notebook's cell.

`parts` says what a page can hold, `render` and `assets/` draw it, and the rest write its sections.
"""
