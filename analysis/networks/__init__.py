"""Google's face detector and face landmark network, run on this machine."""
