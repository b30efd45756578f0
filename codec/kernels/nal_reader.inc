// Reads the bits of a NAL unit, skipping its emulation prevention bytes. The variables are a shader's
// globals, or a class's members. The includer provides `nalByte(at)`. Past the end all bits are zero.

uint nalSize;
uint bytesRead;
uint bitsRead;  // without the emulation prevention bytes
uint zeroRun;
uint heldByte;
uint heldBits;
bool isPastEnd;
bool outOfRange;

void startReading(uint size) {
  nalSize = size;
  bytesRead = 0u;
  bitsRead = 0u;
  zeroRun = 0u;
  heldByte = 0u;
  heldBits = 0u;
  isPastEnd = false;
  outOfRange = false;
}

bool isReadOk() { return !isPastEnd && !outOfRange; }

void require(bool condition) { outOfRange = outOfRange || (!condition && !isPastEnd); }

uint readBit() {
  if (heldBits == 0u) {
    if (zeroRun >= 2u && bytesRead < nalSize && nalByte(bytesRead) == 3u) {
      ++bytesRead;
      zeroRun = 0u;
    }
    isPastEnd = bytesRead == nalSize;
    if (isPastEnd) return 0u;
    heldByte = nalByte(bytesRead++);
    zeroRun = heldByte == 0u ? zeroRun + 1u : 0u;
    heldBits = 8u;
  }
  ++bitsRead;
  return heldByte >> --heldBits & 1u;
}

bool readFlag() { return readBit() != 0u; }

uint readBits(uint count) {
  uint value = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) value = value << 1 | readBit();
  return value;
}

// Reads ue(v). A value above `maxValue` is an error, and gives 0.
uint readUe(uint maxValue) {
  uint zeros = 0u;
  PXC_ROLLED
  while (readBit() == 0u && zeros < 32u) ++zeros;
  uint value = (1u << (zeros & 31u)) - 1u + readBits(zeros & 31u);
  bool fits = zeros < 32u && value <= maxValue;
  require(fits);
  return fits ? value : 0u;
}

// Reads se(v), from -maxMagnitude to maxMagnitude.
int readSe(uint maxMagnitude) {
  uint code = readUe(2u * maxMagnitude);
  return (code & 1u) != 0u ? int(code / 2u) + 1 : -int(code / 2u);
}
