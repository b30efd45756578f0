// Reads the bits of a NAL unit, skipping its emulation prevention bytes. The variables are a shader's
// globals, or a class's members. The includer provides `nalByte(at)`. Past the end all bits are zero.

uint unitSize;
uint bytesRead;
uint zeroRun;
uint heldByte;
uint heldBits;
bool ranOut;
bool outOfRange;

void startReading(uint size) {
  unitSize = size;
  bytesRead = 0u;
  zeroRun = 0u;
  heldByte = 0u;
  heldBits = 0u;
  ranOut = false;
  outOfRange = false;
}

bool isReadingWell() { return !ranOut && !outOfRange; }

void require(bool condition) { outOfRange = outOfRange || (!condition && !ranOut); }

uint readBit() {
  if (heldBits == 0u) {
    if (zeroRun >= 2u && bytesRead < unitSize && unitByte(bytesRead) == 3u) {
      ++bytesRead;
      zeroRun = 0u;
    }
    ranOut = bytesRead == unitSize;
    if (ranOut) return 0u;
    heldByte = unitByte(bytesRead++);
    zeroRun = heldByte == 0u ? zeroRun + 1u : 0u;
    heldBits = 8u;
  }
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
uint readUnsigned(uint most) {
  uint zeros = 0u;
  PXC_ROLLED
  while (readBit() == 0u && zeros < 32u) ++zeros;
  uint value = (1u << (zeros & 31u)) - 1u + readBits(zeros & 31u);
  bool fits = zeros < 32u && value <= most;
  require(fits);
  return fits ? value : 0u;
}

// Reads se(v), from -maxMagnitude to maxMagnitude.
int readSigned(uint largest) {
  uint code = readUnsigned(2u * largest);
  return (code & 1u) != 0u ? int(code / 2u) + 1 : -int(code / 2u);
}
