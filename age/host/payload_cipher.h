// Encrypts and decrypts a whole payload on the CPU.
#pragma once

#include "age/host/file_key.h"
#include "age/host/pipeline.h"

namespace pxc::age {

// Writes the header, which must be the key's own, and then the payload.
void encrypt(const Header& header, const FileKey& key, const PipelineInput& plaintext, const Sink& sink);

// The sink gets only chunks whose tags are right, in order. At the first fault this throws
// PXC_ERROR_TRUNCATED or PXC_ERROR_AUTHENTICATION. Unless it is empty, `wholeFile` reads the bytes that
// `input` was made from.
void decrypt(Input& input, const RandomSource& wholeFile, const FileKey& key, const Sink& sink);

// Opens a chunk with the payload's key, and returns false if its tag is wrong.
using ChunkOpener = std::function<bool(const ChunkNonce& nonce, ByteView sealed, MutableBytes plaintext)>;
// The same, where the key is not on the host. Each thread makes an opener for each of its batches.
void decrypt(Input& input, const RandomSource& wholeFile, const std::function<ChunkOpener()>& makeOpener,
             const Sink& sink);

}  // namespace pxc::age
