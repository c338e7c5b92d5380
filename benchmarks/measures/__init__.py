"""One module for each family of targets. A measure takes the Bench and yields Figures."""
