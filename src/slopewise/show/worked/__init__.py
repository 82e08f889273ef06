"""Worked solutions: each step as a formula, the formula with its numbers put in, and the result.

A solution is a list of a document's headings, paragraphs and grids, with ``Step`` and
``Statement`` among them. Users' names belong in the first three only, and so never enter LaTeX.

- ``notation``: mathematics typed in Unicode, and its LaTeX.
- ``formula``: quantities, and the arithmetic on them.
- ``steps``: steps, and how many digits each needs.
- ``decisions``: the parts that all tests and intervals share.
- ``render``: a solution as text, Markdown or HTML.
"""
