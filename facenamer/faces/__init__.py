"""Detecting, following and embedding faces.

`pictures` are always uint8 [frame, height, width, (r, g, b, unused)] on the device. A box here is its corners
(x0, y0, x1, y1) in those pictures, whose first pixel covers 0 to 1. A chip is a face that is aligned and cut out.
"""
