// Reads the bits of one restart interval, dropping the zero that follows each 0xff.
// It never reads outside the interval: past the end it gives zeros, and counts them.

struct BitReader {
  uint high;  // the next 64 bits, from the top
  uint low;
  uint count;
  uint at;  // the next byte to take
  uint end;
  uint word;  // the word that holds that byte, loaded early to hide the wait
  bool dropNext;
  uint paddingBits;
};

// Needs start < end <= payloadSize.
BitReader openBits(uint start, uint end) { return BitReader(0u, 0u, 0u, start, end, payloadWord(start / 4u), false, 0u); }

// Takes the rest of the current word. Needs count < 32.
void takeWord(inout BitReader reader) {
  uint bits = swapBytes(reader.word);
  uint count = 32u;
  uint next = (reader.at | 3u) + 1u;
  bool hasFf = ((~bits - 0x01010101u) & bits & 0x80808080u) != 0u;
  if (hasFf || reader.dropNext || next - reader.at != 4u || next > reader.end) {
    bits = 0u;
    count = 0u;
    PXC_UNROLL
    for (uint i = 0u; i < 4u; ++i) {
      uint at = next - 4u + i;
      if (at < reader.at) continue;
      uint byte = at < reader.end ? (reader.word >> (8u * i)) & 0xffu : 0u;
      if (!reader.dropNext) {
        bits |= byte << (24u - count);
        count += 8u;
        if (at >= reader.end) reader.paddingBits += 8u;
      }
      reader.dropNext = byte == 0xffu;
    }
  }
  reader.high |= bits >> reader.count;
  reader.low = (bits << 1) << (31u - reader.count);
  reader.count += count;
  reader.at = next;
  reader.word = payloadWord(min(next, reader.end - 1u) / 4u);
}

// The next 32 bits, which hold any code and its value.
uint peekBits(inout BitReader reader) {
  PXC_ROLLED
  while (reader.count < 32u) takeWord(reader);
  return reader.high;
}

// Needs 0 < count < 32.
void dropBits(inout BitReader reader, uint count) {
  reader.high = reader.high << count | reader.low >> (32u - count);
  reader.low <<= count;
  reader.count -= count;
}

bool ranPastEnd(BitReader reader) { return reader.count < reader.paddingBits; }
