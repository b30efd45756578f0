// The vault's kernel, which is resident or runs on demand. Both ways have the same machine code.
//
// Resident, it has one block for each multiprocessor, with all of its registers. One warp copies posted tasks
// from the host's ring to the device's, so that only it polls the bus. Each of the others draws a ticket,
// waits for that task, and serves it, so any mix of operations fills the GPU. On demand, it has a warp for
// each task.
#include "vault/engine/cuda/kernel.h"
#include "vault/engine/cuda/operations.cuh"
#include "vault/engine/cuda/watchdog.h"

namespace pxc::cuda::vault {
namespace {

constexpr uint kPollNanoseconds = 400;
constexpr uint kSpinningTickets = 4;
constexpr uint kPollsPerCheck = 1024;
// Each warp of such a block has a scheduler to itself.
constexpr uint kWarpsPerDemandBlock = 4;
// No task draws random bytes this often.
constexpr uint kDrawBitsPerLaunch = 16;

struct Launch {
  uint64_t watchdogTimeout;
  uint firstTicket;
  uint tasks;  // 0 if it is resident
  uint64_t firstDraw;
};

PXC_DEVICE_FN uint threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T>
PXC_DEVICE_FN volatile T& asVolatile(T& word) {
  return word;
}

// Otherwise each address that any operation derives from it is made once, and held through all the others.
template <typename T>
PXC_DEVICE_FN T& unhoisted(T& object) {
  uint64_t zero = 0;
  asm volatile("" : "+l"(zero));
  return *reinterpret_cast<T*>(reinterpret_cast<uint8_t*>(&object) + zero);
}

// These order a task's bytes from the host to its warp. A system-wide fence would cost a trip across the bus.
PXC_DEVICE_FN uint64_t acquireFromHost(const uint64_t& word) {
  uint64_t value;
  asm volatile("ld.acquire.sys.global.u64 %0, [%1];"
               : "=l"(value)
               : "l"(__cvta_generic_to_global(&word))
               : "memory");
  return value;
}

PXC_DEVICE_FN void releaseToDevice(uint64_t& word, uint64_t value) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&word)), "l"(value)
               : "memory");
}

PXC_DEVICE_FN uint64_t acquireFromDevice(const uint64_t& word) {
  uint64_t value;
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
               : "=l"(value)
               : "l"(__cvta_generic_to_global(&word))
               : "memory");
  return value;
}

PXC_DEVICE_FN void releaseToHost(uint32_t& word, uint32_t value) {
  asm volatile("st.release.sys.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(&word)), "r"(value)
               : "memory");
}

PXC_DEVICE_FN uint64_t nanosecondsNow() {
  uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

PXC_DEVICE_FN void dispatchTasks(HostRings& host, DeviceState& device, uint64_t watchdogTimeout) {
  Watchdog watchdog(watchdogTimeout, nanosecondsNow());
  for (uint next = 0, polls = 1;; ++polls) {
    // Even lanes read a task and odd ones its hint, so that both come in one trip.
    const uint ticket = next + laneId() / 2;
    const bool isHint = laneId() % 2 != 0;
    const PostedTask& entry = host.posted[ticket % kRingSize];
    const uint64_t word = acquireFromHost(isHint ? entry.nonceHint : entry.task);
    const uint64_t nonceHint = shuffle64(word, laneId() + 1);
    const uint missing = ballot(!isHint && highOf(word) != ticket + 1);
    const uint ready = missing == 0 ? 16 : (__ffs(missing) - 1) / 2;
    if (!isHint && laneId() / 2 < ready) {
      device.posted[ticket % kRingSize].nonceHint = nonceHint;
      releaseToDevice(device.posted[ticket % kRingSize].task, word);
    }
    next += ready;
    if (polls % kPollsPerCheck != 0) continue;

    const bool isAbandoned = watchdog.hasExpired(nanosecondsNow(), asVolatile(host.heartbeat),
                                                 asVolatile(host.isWatchdogHeld) != 0);
    if (ballot(asVolatile(host.stopping) != 0 || isAbandoned) != 0) break;
  }
  asVolatile(device.stopping) = 1;
}

// Every lane increments a counter, so that there is no branch: see load().
PXC_DEVICE_FN uint drawTicket(DeviceState& device) {
  return shuffle(atomicAdd(&device.ticketsDrawn[laneId()], 1), 0);
}

// Returns false once the kernel is to end. The first few warps in the queue do not sleep, since a program may
// be waiting for one page.
PXC_DEVICE_FN bool awaitTask(DeviceState& device, uint ticket, uint& task, uint64_t& nonceHint) {
  for (uint polls = 1;; ++polls) {
    const uint watched = ticket - laneId() % kSpinningTickets;
    const uint posted = ballot(highOf(asVolatile(device.posted[watched % kRingSize].task)) == watched + 1);
    if (posted % 2 != 0) break;
    if (polls % 64 == 0 && ballot(asVolatile(device.stopping) != 0) != 0) return false;
    if (posted == 0) __nanosleep(kPollNanoseconds);
  }
  task = shuffle(lowOf(acquireFromDevice(device.posted[ticket % kRingSize].task)), 0);
  nonceHint = asVolatile(device.posted[ticket % kRingSize].nonceHint);
  return true;
}

// The loop ends only once the secrets' own register reads as zero, so the compiler cannot leave that out.
PXC_DEVICE_FN void serveTasks(HostRings& host, DeviceState& device, const Launch& launch, Secrets secrets,
                              TextRows& rows) {
  while (secrets.areHeld()) {
    uint ticket;
    uint task;
    uint64_t nonceHint;
    bool hasTask = true;
    if (launch.tasks == 0) {
      ticket = drawTicket(device);
      hasTask = awaitTask(device, ticket, task, nonceHint);
    } else {
      ticket = shuffle(launch.firstTicket + threadNumber() / 32, 0);
      const PostedTask& entry = host.posted[ticket % kRingSize];
      const uint64_t word = acquireFromHost(laneId() == 0 ? entry.task : entry.nonceHint);
      task = shuffle(lowOf(word), 0);
      nonceHint = shuffle64(word, 1);
    }
    if (hasTask) {
      DeviceState& state = unhoisted(device);
      serve(Task::unpacked(task), nonceHint, unhoisted(host).slots, state.keys, secrets, state.tables,
            unhoisted(rows));
      syncWarp();
      releaseToHost(host.finished[ticket % kRingSize], ticket + 1);
    }
    if (!hasTask || launch.tasks != 0) secrets.overwrite(asVolatile(device.zeros[laneId()]));
  }
}

// Clears what the operations left in registers. Code cannot name registers, so this loads as many zeros as
// fit, and the compiler must hold them all at once.
PXC_DEVICE_FN void wipeRegisters(uint32_t* zeros) {
  constexpr int kBlocks = 62;
  // This changes nothing, but stops the compiler making the address again for each store, in more registers.
  zeros = reinterpret_cast<uint32_t*>(reinterpret_cast<uintptr_t>(zeros) ^ asVolatile(zeros[0]));
  uvec4 held[kBlocks];
  PXC_UNROLL
  for (int i = 0; i < kBlocks; ++i) {
    asm volatile("ld.volatile.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(held[i].x), "=r"(held[i].y), "=r"(held[i].z), "=r"(held[i].w)
                 : "l"(zeros + 4 * i));
  }
  PXC_UNROLL
  for (int i = 0; i < kBlocks; ++i) {
    asm volatile("st.volatile.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(zeros + 4 * i), "r"(held[i].x),
                 "r"(held[i].y), "r"(held[i].z), "r"(held[i].w));
  }
}

__global__ __launch_bounds__(32 * kWarpsPerBlock, 1) void runVault(HostRings* host, DeviceState* device,
                                                                   Launch launch) {
  __shared__ TextRows rows[kWarpsPerBlock];
  const bool isResident = launch.tasks == 0;
  const bool isDispatcher = ballot(isResident && threadNumber() < 32) != 0;
  const bool isServing = isResident ? !isDispatcher : threadNumber() / 32 < launch.tasks;
  uint32_t* source = !isServing ? device->zeros : isResident ? host->secrets : device->restingSecrets;
  const uint word = asVolatile(source[laneId()]);
  if (isResident) {
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0) asVolatile(host->started[blockIdx.x]) = 1;
  }

  if (isDispatcher) {
    dispatchTasks(*host, *device, launch.watchdogTimeout);
  } else {
    serveTasks(*host, *device, launch, Secrets(word, threadNumber(), launch.firstDraw),
               rows[threadIdx.x / 32]);
  }
  wipeRegisters(device->zeros);
}

__global__ void copySecrets(const HostRings* host, DeviceState* device) {
  device->restingSecrets[threadIdx.x] = asVolatile(host->secrets[threadIdx.x]);
  wipeRegisters(device->zeros);
}

}  // namespace

cudaError_t describeKernel(cudaFuncAttributes& attributes) {
  return cudaFuncGetAttributes(&attributes, runVault);
}

cudaError_t launchResident(HostRings* host, DeviceState* device, uint32_t blocks,
                           uint64_t watchdogNanoseconds, cudaStream_t stream) {
  runVault<<<blocks, 32 * kWarpsPerBlock, 0, stream>>>(host, device, {watchdogNanoseconds});
  return cudaGetLastError();
}

cudaError_t launchSecretsCopy(const HostRings* host, DeviceState* device, cudaStream_t stream) {
  copySecrets<<<1, 32, 0, stream>>>(host, device);
  return cudaGetLastError();
}

cudaError_t launchOnDemand(HostRings* host, DeviceState* device, uint32_t firstTicket, uint32_t tasks,
                           uint64_t number, cudaStream_t stream) {
  const uint32_t blocks = (tasks + kWarpsPerDemandBlock - 1) / kWarpsPerDemandBlock;
  runVault<<<blocks, 32 * kWarpsPerDemandBlock, 0, stream>>>(
      host, device, {0, firstTicket, tasks, number << kDrawBitsPerLaunch});
  return cudaGetLastError();
}

}  // namespace pxc::cuda::vault
