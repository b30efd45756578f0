// The records that the host and the kernels exchange. Bytes are packed into little-endian words. An element
// of GHASH's field is four big-endian words.

const uint kNoSlot = 0xffffffffu;
const uint kPowerCount = 128u;

// Where each schedule starts among a key's round keys.
const uint kInverseKeys = 15u;
const uint kTweakKeys = 30u;

// A KeyRecord never leaves the device.
struct KeyRecord {
  uvec4 roundKeys[45];
  uvec4 powers[kPowerCount];  // at 16 d + v, the hash key to the power of v times 16^d
  uint secret[16];
  uint size;
  uint padding[3];
};

const uint kExpandAes = 1u;
const uint kExpandGhash = 2u;
const uint kExpandInverse = 4u;
const uint kExpandTweak = 8u;

struct KeyRequest {
  uint slot;
  uint parent;  // kNoSlot to import
  uint size;
  uint expansions;
  uint material[16];  // the secret to import, or HKDF's salt as an HMAC key
  uint info[64];
  uint infoSize;
  uint salt;  // a key that is the salt instead, or kNoSlot
};

// Shared memory for setting up a key: room for HMAC's key block, a digest, the longest info and the padding.
// As a local array it would take llvmpipe twenty seconds to compile.
const uint kScratchWords = 96u;
struct KeyScratch {
  uint words[kScratchWords];
  uint size;
};

// X25519 of a private key and a point. Both keys are slots.
struct CurveRequest {
  uint point[8];
  uint privateKey;
  uint result;
};

// Some blocks of a padded message, for HMAC. This many keep llvmpipe's loops short, and fit in a CUDA
// kernel's arguments. The state is a key's slot, which finally holds the MAC.
struct MacRequest {
  uint key;
  uint state;
  uint flags;
  uint blockCount;
  uint words[48u * 16u];
};

const uint kFirstPiece = 1u;
const uint kLastPiece = 2u;
const uint kCheckTag = 4u;

// A stream state holds one block for GCM and CBC, and 130 bits for Poly1305.
const uint kBlocksPerState = 2u;
// The work blocks in which tasks add up a message's Poly1305.
const uint kBlocksPerSum = 3u;

struct MessageRecord {
  uvec4 counter;  // GCM's J0; otherwise the IV, advanced to the piece's start if it is a counter
  uvec4 lengths;  // the last block that is hashed
  uvec4 tag;
  uvec4 tagMask;
  uint key;
  uint nonceMask;
  uint stateSlot;
  uint flags;
  uint firstIvBlock;  // an IV that is not 12 bytes long is hashed on the device
  uint ivBlockCount;
  uint newBlocks;  // how many blocks this piece adds to the stream state's hash
  uint padding;
};

const uint kHashOnly = 1u;
const uint kHashOutput = 2u;
// These apply to a task with no blocks after it. Its last block has padding to check, or needs as many bytes
// of padding as the flags hold above the shift.
const uint kCheckPadding = 4u;
const uint kPaddingShift = 8u;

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
  uint firstBlock;   // added to the message's counter; in XTS, this and blocksAfter count sectors
  uint blocksAfter;  // from this task's last block to the piece's
};

// Tasks XOR their partial hashes into the message's outcome. The outcome finally holds the tag; or, when a
// tag is checked, kAuthentic in every word if it was right and zeros if not. A padding check leaves the
// padding's length in the first word, or zero.
const uint kAuthentic = 1u;

struct Tables {
  uint aes[256];         // S-box times (2, 1, 1, 3)
  uint inverseAes[256];  // the inverse S-box times (14, 9, 13, 11)
  uint sha256Rounds[64];
  uint sha256Start[8];
  uint zeros[4];
};
