"""Files that are not modules but may hold some: objects, archives, offload bundles and compressed files.

`kinds` names a file by its first bytes, `members` opens one level of it, and `search` finds the device modules at any
depth. Only `kinds` is imported for an ordinary module.
"""
