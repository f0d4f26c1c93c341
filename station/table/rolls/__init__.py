"""From dice to a roll: values in, values out, with no say in whose turn it is."""
