# Video decoding on other drivers.
