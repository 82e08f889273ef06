"""Worked solutions: each step as a formula, the formula with its numbers put in, and the result.

A solution is a Document with ``Step`` and ``Statement`` among its headings, paragraphs and grids.
Users' names belong in those three only, and so never enter LaTeX.

- ``latex``: mathematics typed in Unicode, and its LaTeX.
- ``formula``: quantities, and the arithmetic on them.
- ``steps``: steps, and how many digits each needs.
- ``decisions``: the parts that all tests and intervals share.
"""
