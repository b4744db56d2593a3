"""Users' files are loaded as modules of this package, so that any process can import them by name.

A process pool needs that: it sends a function to its workers as a module's name and the function's.
"""

import sys

from herdlab.users.files import UserFileFinder

sys.meta_path.insert(0, UserFileFinder())
