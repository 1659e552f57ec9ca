"""The page of `recall browse`: one HTML file that shows people what the KBs hold."""
