"""What the sites and their task families share."""
