"""Users' code: loading their files, and the state and random generators that it keeps."""
