"""The frozen image and text models: their weights, and running them."""
