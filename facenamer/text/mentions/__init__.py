"""Where names are said, and whom they refer to."""
