"""The agents that exectax is compared with: scripts that do the same tasks against the same provider."""
