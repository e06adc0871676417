"""Drawing explanations and analyses as HTML and SVG."""
