#include "tests/vault/engine/emulated_warp.h"

#include <ucontext.h>

#include <array>
#include <cfenv>
#include <stdexcept>
#include <utility>
#include <vector>

namespace pxc {
namespace {

constexpr uint32_t kFibres = 32;
constexpr size_t kFibreStack = size_t{256} * 1024;

// Fibres switch with the compiler's own setjmp. The C library's is fortified or intercepted, and then cannot
// jump to another stack.
using Place = std::array<void*, 5>;

struct Fibre {
  std::vector<char> stack = std::vector<char>(kFibreStack);
  ucontext_t start{};
  Place paused{};
  bool hasStarted = false;
  uint64_t exchanges = 0;
};

struct Warp {
  std::array<Fibre, kFibres> fibres;
  Place caller{};
  const std::function<void()>* body = nullptr;
  uint32_t current = 0;
  uint32_t finished = 0;
  // A lane may offer its next word before the others have read its last.
  std::array<std::array<uint32_t, kFibres>, 2> offered{};
} warp;

// NOLINTBEGIN(concurrency-mt-unsafe): swapcontext would make a system call for each shuffle
[[noreturn]] void resume(uint32_t lane) {
  Fibre& fibre = warp.fibres[warp.current = lane];
  if (!std::exchange(fibre.hasStarted, true)) setcontext(&fibre.start);
  __builtin_longjmp(fibre.paused.data(), 1);
}

[[noreturn]] void resumeCaller() { __builtin_longjmp(warp.caller.data(), 1); }

void runFibre() {
  std::fesetround(FE_TOWARDZERO);
  (*warp.body)();
  if (warp.current != warp.finished || ++warp.finished == kFibres) resumeCaller();
  resume(warp.current + 1);
}

const std::array<uint32_t, kFibres>& exchange(uint32_t own) {
  Fibre& fibre = warp.fibres[warp.current];
  warp.offered[++fibre.exchanges % 2][warp.current] = own;
  if (warp.finished > 0) resumeCaller();
  if (__builtin_setjmp(fibre.paused.data()) == 0) resume((warp.current + 1) % kFibres);
  return warp.offered[warp.fibres[warp.current].exchanges % 2];
}

void prepare(Fibre& fibre) {
  fibre.hasStarted = false;
  fibre.exchanges = 0;
  getcontext(&fibre.start);
  fibre.start.uc_stack = {fibre.stack.data(), 0, kFibreStack};
  makecontext(&fibre.start, runFibre, 0);
}

}  // namespace

void test::runWarp(const std::function<void()>& lane) {
  warp.body = &lane;
  warp.finished = 0;
  for (Fibre& fibre : warp.fibres) prepare(fibre);
  if (__builtin_setjmp(warp.caller.data()) == 0) resume(0);
  std::fesetround(FE_TONEAREST);
  if (warp.finished != kFibres) throw std::logic_error("the lanes of a warp went separate ways");
}
// NOLINTEND(concurrency-mt-unsafe)

uint32_t kernel::laneId() { return warp.current; }

uint32_t kernel::shuffle(uint32_t own, uint32_t lane) { return exchange(own)[lane % kFibres]; }

uint32_t kernel::ballot(bool own) {
  uint32_t votes = 0;
  for (const uint32_t vote : exchange(own ? 1U << warp.current : 0)) votes |= vote;
  return votes;
}

}  // namespace pxc
