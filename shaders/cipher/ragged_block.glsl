// Moves a block that is misaligned, or only partly the task's, through 32-bit words.
// The includer provides `inputWords` and `outputWords`.

// Bytes [from, to) of the block belong to the task.
struct Ragged {
  int from;
  int to;
};

uint bytesBelow(int count) { return count >= 4 ? ~0u : (1u << (8 * max(count, 0))) - 1u; }

// Masks the task's bytes in the word that starts at byte `start` of the block.
uint wordMask(Ragged ragged, int start) { return bytesBelow(ragged.to - start) & ~bytesBelow(ragged.from - start); }

uvec4 blockMask(Ragged ragged) {
  return uvec4(wordMask(ragged, 0), wordMask(ragged, 4), wordMask(ragged, 8), wordMask(ragged, 12));
}

// The four bytes that start `shift` bytes into `low`, for shifts of 0 to 4.
uint straddle(uint low, uint high, uint shift) {
  return shift == 0u ? low : shift == 4u ? high : low >> (8u * shift) | high << (32u - 8u * shift);
}

uvec4 loadRagged(uint address, Ragged ragged) {
  uint shift = address % 4u;
  uint words[5];
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) {
    uint mask = wordMask(ragged, int(4u * i - shift));
    words[i] = 0u;
    if (mask != 0u) words[i] = inputWords[(address + 4u * i) / 4u] & mask;
  }
  return uvec4(straddle(words[0], words[1], shift), straddle(words[1], words[2], shift),
               straddle(words[2], words[3], shift), straddle(words[3], words[4], shift));
}

void storeRagged(uint address, Ragged ragged, uvec4 block) {
  uint shift = address % 4u;
  uint words[6] = {0u, block.x, block.y, block.z, block.w, 0u};
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) {
    uint mask = wordMask(ragged, int(4u * i - shift));
    uint word = straddle(words[i], words[i + 1u], 4u - shift);
    uint at = (address + 4u * i) / 4u;
    if (mask == ~0u) {
      outputWords[at] = word;
    } else if (mask != 0u) {
      // The word's other bytes may be another invocation's. Both steps use the new bytes, so that in place
      // neither can come before the load that those were made from.
      atomicAnd(outputWords[at], word | ~mask);
      atomicOr(outputWords[at], word & mask);
    }
  }
}
