"""Past conversations: reading them, checking each agent turn, and showing what was found."""
