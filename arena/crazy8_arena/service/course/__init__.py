"""What is reported about people: the class list, an entrant's status, everyone's files, and grades."""
