"""What changes stored data. A service raises a Problem, with a message for people, when it refuses."""
