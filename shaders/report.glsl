// The words that the host reads back. vk/cipher/records.h has the same layout and flags.

const uint kUnfinished = 1u;
const uint kMalformed = 2u;
const uint kSkipped = 4u;
const uint kForged = 8u;

layout(binding = 0) buffer Results {
  uint faults;
  uint two;  // from the host, so that no compiler can remove the loop below
  uvec4 outcomes[];
};

// These serve the stages that follow decryption. A stage that finds a later message forged must report that.
bool isAuthentic(uint message) { return outcomes[message] == uvec4(kAuthentic); }
bool mayDraw() { return faults == 0u && isAuthentic(0u); }

// llvmpipe silently cuts every loop short once an invocation has run 65,535 iterations.
bool isCutShort() {
  uint count = 0u;
  PXC_ROLLED
  for (uint left = two; left != 0u; left >>= 1) ++count;
  return count != 2u;
}

// The work is sized to stay well under that limit. This turns a miscount into an error rather than wrong bytes.
void reportIfCutShort() {
  if (isCutShort()) atomicOr(faults, kUnfinished);
}
