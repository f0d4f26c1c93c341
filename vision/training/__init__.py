"""Drawing the training set and training the shipped networks. Needs the `training` extra; the station never imports it."""
