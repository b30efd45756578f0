// The constants that fit the kernels to a GPU. Rates are an H100's or an H200's, in GB/s.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pxc::cuda::tuning {

// A multiprocessor runs this many tasks at once. Each of their threads then has 128 registers.
constexpr uint32_t kTaskWarps = 16;
constexpr uint32_t kBulkThreads = 32 * kTaskWarps;
// The AES blocks that a thread has in flight. AES-128 with 1, 2 and 4: CTR 811, 887, 913; GCM with GHASH's
// tables 604, 600, 600.
constexpr uint32_t kBlocksAtOnce = 4;
constexpr uint32_t kBlocksAtOnceWithTables = 1;

// ChaCha20 with 2 and 3 blocks on each multiprocessor: 1,402, 1,279.
constexpr uint32_t kChaChaThreads = 256;
constexpr uint32_t kChaChaBlocks = 2;

// A bulk kernel takes the whole GPU for one span. AES-128-CTR in it and in tasks: 4 MiB in 22 and 42 µs, and
// 2 GiB at 931 and 875. So among other messages, only a long span is worth a launch of its own.
constexpr uint64_t kMinLoneBulk = 2 << 20;
constexpr uint64_t kMinBulk = 64 << 20;

// This gives each lane eight blocks, so that a task's final multiplications do not outweigh its other work.
constexpr uint64_t kMinTask = 4 << 10;

// A slice of a batch takes half of the GPU, so that it fills that with whole messages, and the next can start
// beside it. AES-128-GCM on messages of 64 KiB, in slices of 1,024, 2,048 and 4,096: 666, 621, 551.
constexpr size_t kPiecesPerSubmission = 1024;
constexpr uint32_t kSubmissionsAtOnce = 2;

// Records below this size go sooner from pageable memory. 16 MiB of AES-128-CTR from each kind: 459, 438.
constexpr uint64_t kMinPinnedRecords = 16 << 10;

}  // namespace pxc::cuda::tuning
