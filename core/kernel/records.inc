// What the host and the kernels hand each other. Bytes are packed into little-endian words. An element of
// GHASH's field is four big-endian words.

const uint kNoSlot = 0xffffffffu;
const uint kPowerCount = 128u;

// Never leaves the device.
struct KeyRecord {
  uvec4 roundKeys[15];
  uvec4 powers[kPowerCount];  // at 16 d + v, the hash key to the power of v times 16^d
  uint secret[16];
  uint size;
  uint padding[3];
};

const uint kExpandAes = 1u;
const uint kExpandGhash = 2u;

struct KeyRequest {
  uint slot;
  uint parent;  // kNoSlot to import
  uint size;
  uint expansions;
  uint material[16];  // the secret to import, or HKDF's salt as an HMAC key
  uint info[64];
  uint infoSize;
};

// Shared memory for setting up a key: room for HMAC's key block, a digest, the longest info and the padding.
// As a local array it would take llvmpipe twenty seconds to compile.
const uint kScratchWords = 96u;
struct KeyScratch {
  uint words[kScratchWords];
  uint size;
};

const uint kFirstPiece = 1u;
const uint kLastPiece = 2u;
const uint kCheckTag = 4u;

struct MessageRecord {
  uvec4 counter;  // for the message's first block in CTR, and for its tag in GCM
  uvec4 lengths;  // GCM's last block
  uvec4 tag;
  uvec4 tagMask;
  uint key;
  uint nonceMask;
  uint carry;
  uint flags;
  uint firstIvBlock;  // an IV that is not 12 bytes long is hashed on the device
  uint ivBlockCount;
  uint newBlocks;  // how many places this piece moves the carried hash along
  uint padding;
};

const uint kHashOnly = 1u;
const uint kHashOutput = 2u;

// A run of one message's bytes for one group of threads. Its counter changes in the low 32 bits alone.
struct Task {
  uint inputLow;
  uint inputHigh;
  uint outputLow;
  uint outputHigh;
  uint size;
  uint skip;  // how far into its block the first byte is
  uint message;
  uint flags;
  uint firstBlock;   // added to the message's counter
  uint blocksAfter;  // from this task's last block to the piece's
};

// Tasks XOR their shares of a message's hash into its outcome, which finally holds the tag, or this in every
// word if the tag was right, or zeros.
const uint kAuthentic = 1u;

struct Tables {
  uint aes[256];  // S-box times (2, 1, 1, 3)
  uint sha256Rounds[64];
  uint sha256Start[8];
  uint zeros[4];
};
