// The arithmetic decoder that H.264 and H.265 share (9.3 in both), under H.264's names. Include
// nal_reader.inc first. The includer provides `dataParams`, `entropyTables`, and kContextCount words of
// `contexts`.

uint codIRange;
uint codIOffset;
uint steps;  // bins, and iterations that read no bit

bool canContinue() { return isReadOk() && steps + 16u * bytesRead < dataParams.maxSteps; }
uint flagOf(bool condition) { return condition ? 1u : 0u; }

// A context is twice its pStateIdx, plus its valMPS.
void initContexts(int qp) {
  PXC_ROLLED
  for (uint i = 0u; i < kContextCount; ++i) {
    int m = int(entropyTables[kContextInitAt + i] & 0xffu) - 128;
    int n = int(entropyTables[kContextInitAt + i] >> 8) - 128;
    int state = (m * qp >> 4) + n;
    state = state < 1 ? 1 : state > 126 ? 126 : state;
    contexts[i] = uint(state <= 63 ? 2 * (63 - state) : 2 * (state - 64) + 1);
  }
}

void startCabac() {
  codIRange = 510u;
  codIOffset = readBits(9u);
  require(codIOffset < 510u);
}

void renormalise() {
  PXC_ROLLED
  while (codIRange < 256u) {
    codIRange <<= 1;
    codIOffset = codIOffset << 1 | readBit();
  }
}

uint decodeDecision(uint ctxIdx) {
  uint state = contexts[ctxIdx] >> 1;
  uint mps = contexts[ctxIdx] & 1u;
  uint lpsRange = entropyTables[kRangeTabLpsAt + 4u * state + (codIRange >> 6 & 3u)];
  codIRange -= lpsRange;
  bool isLps = codIOffset >= codIRange;
  if (isLps) {
    codIOffset -= codIRange;
    codIRange = lpsRange;
    contexts[ctxIdx] = 2u * entropyTables[kTransIdxLpsAt + state] + (state == 0u ? 1u - mps : mps);
  } else if (state < 62u) {
    contexts[ctxIdx] += 2u;
  }
  renormalise();
  ++steps;
  return isLps ? 1u - mps : mps;
}

uint decodeBypass() {
  codIOffset = codIOffset << 1 | readBit();
  if (codIOffset < codIRange) return 0u;
  codIOffset -= codIRange;
  return 1u;
}

bool decodeTerminate() {
  codIRange -= 2u;
  if (codIOffset >= codIRange) return true;
  renormalise();
  return false;
}

// Decodes a truncated unary value up to `maxValue`. The first bin has one context, and the rest share
// another.
uint decodeUnary(uint firstCtxIdx, uint ctxIdx, uint maxValue) {
  uint value = 0u;
  PXC_ROLLED
  while (value < maxValue && decodeDecision(value == 0u ? firstCtxIdx : ctxIdx) != 0u) ++value;
  return value;
}
