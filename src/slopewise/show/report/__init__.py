"""A result as a file to hand over: HTML, Word, Excel, Markdown or LaTeX."""
