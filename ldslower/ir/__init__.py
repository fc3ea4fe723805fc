"""The editable view of IR text.

The input is kept as it came. One scan finds the top-level entities (`module`), a body is split only when a pass
asks for it (`body`), and edits are spliced into the original text (`editor`).
"""
