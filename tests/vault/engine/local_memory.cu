// The flags of the vault's kernel must refuse this.
__global__ void indexesAnArray(unsigned* words) {
  unsigned held[64];
  for (unsigned i = 0; i < 64; ++i) held[words[i] % 64] = i;
  words[0] = held[words[64] % 64];
}
