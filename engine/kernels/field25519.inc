// Arithmetic modulo p = 2^255 - 19, with no branch and no address that depends on a value.
// An element is any number below 2^256, in little-endian words. What passes 2^256 comes back in times 38.

struct Element {
  uint words[8];
};

PXC_DEVICE_FN Element elementOf(uint value) {
  Element element;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) element.words[i] = i == 0u ? value : 0u;
  return element;
}

// The low word of a b + c + carry, whose high word becomes the carry.
PXC_DEVICE_FN uint multiplyAdd(uint a, uint b, uint c, PXC_INOUT(uint) carry) {
  uvec2 product = wideProduct(a, b);
  uint first, second;
  uint low = uaddCarry(uaddCarry(product.y, c, first), carry, second);
  carry = product.x + first + second;
  return low;
}

// Returns the carry out of 2^256.
PXC_DEVICE_FN uint addWord(PXC_INOUT(Element) a, uint value) {
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) a.words[i] = uaddCarry(a.words[i], value, value);
  return value;
}

// Reduces a + excess 2^256, where the excess is below 2^26. After a second wrap the number is small.
PXC_DEVICE_FN Element folded(Element a, uint excess) {
  uint wrapped = addWord(a, 38u * excess);
  a.words[0] += 38u * wrapped;
  return a;
}

// a + factor b, for a factor below 2^26.
PXC_DEVICE_FN Element plusMultiple(Element a, uint factor, Element b) {
  uint carry = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) a.words[i] = multiplyAdd(b.words[i], factor, a.words[i], carry);
  return folded(a, carry);
}

PXC_DEVICE_FN Element plus(Element a, Element b) { return plusMultiple(a, 1u, b); }

PXC_DEVICE_FN Element minus(Element a, Element b) {
  uint borrow = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) {
    uint first, second;
    a.words[i] = usubBorrow(usubBorrow(a.words[i], b.words[i], first), borrow, second);
    borrow = first + second;
  }
  borrow *= 38u;
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) a.words[i] = usubBorrow(a.words[i], borrow, borrow);
  a.words[0] -= 38u * borrow;
  return a;
}

// Adds factor b to `high`, and moves the 512 bits of the two down a word.
PXC_DEVICE_FN void addRow(PXC_INOUT(Element) low, PXC_INOUT(Element) high, uint factor, Element b) {
  uint carry = 0u;
  uint lowest = multiplyAdd(factor, b.words[0], high.words[0], carry);
  PXC_UNROLL
  for (uint i = 0u; i < 7u; ++i) {
    low.words[i] = low.words[i + 1u];
    high.words[i] = multiplyAdd(factor, b.words[i + 1u], high.words[i + 1u], carry);
  }
  low.words[7] = lowest;
  high.words[7] = carry;
}

PXC_DEVICE_FN Element times(Element a, Element b) {
  Element low = elementOf(0u);
  Element high = elementOf(0u);
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) addRow(low, high, a.words[i], b);
  return plusMultiple(low, 38u, high);
}

// Raises `a` to the power p - 2, whose bits are all set but for numbers 2 and 4.
PXC_DEVICE_FN Element inverseOf(Element a) {
  Element power = a;
  PXC_ROLLED
  for (int bit = 253; bit >= 0; --bit) {
    power = times(power, power);
    if (bit != 2 && bit != 4) power = times(power, a);
  }
  return power;
}

// `swap` is 0 or 1.
PXC_DEVICE_FN void swapIf(uint swap, PXC_INOUT(Element) a, PXC_INOUT(Element) b) {
  PXC_UNROLL
  for (uint i = 0u; i < 8u; ++i) {
    uint difference = (a.words[i] ^ b.words[i]) & (0u - swap);
    a.words[i] ^= difference;
    b.words[i] ^= difference;
  }
}

// Clears bit 255 and returns it.
PXC_DEVICE_FN uint takeTopBit(PXC_INOUT(Element) a) {
  uint bit = a.words[7] >> 31;
  a.words[7] &= 0x7fffffffu;
  return bit;
}

// Returns the fully reduced value, which is below p.
PXC_DEVICE_FN Element canonical(Element a) {
  uint top = takeTopBit(a);
  addWord(a, 19u * top);
  Element lessP = a;
  addWord(lessP, 19u);
  uint reachesP = takeTopBit(lessP);
  swapIf(reachesP, a, lessP);
  return a;
}
