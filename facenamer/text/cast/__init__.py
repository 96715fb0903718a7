"""Who is in a show: from a list, from speakers' labels, or from the dialogue."""
