"""What the neural methods share: the device, the training loop and the sentence encoder."""
