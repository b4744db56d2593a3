"""How a run gets its values from a user's function: in turn, from workers, or from a journal."""
