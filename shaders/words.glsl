// Rotations and byte order, in every version of GLSL that we use.

uint rotateLeft(uint word, uint bits) { return word << bits | word >> ((32u - bits) & 31u); }

uint rotateRight(uint word, uint bits) { return word >> bits | word << (32u - bits); }

uint swapBytes(uint word) { return (rotateLeft(word, 8u) & 0x00ff00ffu) | (rotateLeft(word, 24u) & 0xff00ff00u); }
