"""Drawing the training set and training the networks. Needs the `training` extra."""
