"""Results. Each has its JSON and one `Document`, which a terminal, a notebook and a page draw.

`document` says what a document can hold, `sections/` writes the parts that several results share,
and `draw/` turns a document into text or HTML. Nothing here sends a statement to an engine.
"""
