#include "shield/pager/pager.h"

#include <poll.h>
#include <unistd.h>

#include "shield/pager/filters.h"
#include "shield/pager/tasks.h"

namespace pxc::shield {
namespace {

using namespace std::chrono_literals;

// Waking from sleep would cost a fault more than all else.
constexpr Time kLinger = 200us;
constexpr Time kThawInterval = 20ms;
constexpr Time kStandardErrorInterval = 100ms;
// After an exec, the process never ends. By then, its other threads have.
constexpr Time kMaxExit = 100ms;

constinit Pager thePager;
alignas(kPageSize) const std::array<uint8_t, kPageSize> kSilence{};

}  // namespace

Pager& pager() { return thePager; }

void Pager::prepare(const Settings& settings, const VaultLink& link) {
  link_ = link;
  idle_ = std::chrono::milliseconds(settings.idleMilliseconds);
  userfault_.open();
  userfault_.tieToMemory();
  pages_.start(settings);
  mailbox_.start(userfault_);
  faults_.clear();
  statistics_.start(settings, now());
  owesStatistics_ = settings.printsStatistics;
}

void Pager::launch() {
  sentinel_.post();
  link_.watchProgram(sentinel_.line());
  startOrphan([] { thePager.run(); });
  link_.closeDescriptors();
  for (const int descriptor : {userfault_.descriptor(), sentinel_.line(), sentinel_.process()})
    sys(SYS_close, descriptor);
}

void Pager::detach() {
  setStopper([](ExitStatus status, const Text& reason) {
    thePager.sentinel_.alarm(status, reason);
    thePager.finish();
  });
  const auto [socket, doorbell] = link_.descriptors();
  owesStatistics_ = owesStatistics_ && sentinel_.hasFirstStandardError();
  std::array kept = {
      userfault_.descriptor(), sentinel_.line(), sentinel_.process(), socket, doorbell, STDERR_FILENO};
  // Out of the terminal's reach, and of no folder's that might be unmounted.
  sys(SYS_setpgid, 0, 0);
  sys(SYS_chdir, "/");
  shedAllBut(std::span(kept).first(kept.size() - (owesStatistics_ ? 0 : 1)), "pxc-pager");
  confinePager();
  reportStarted();
}

void Pager::run() {
  detach();
  for (Time lastBusy = now(), nextSweep = lastBusy, nextLook = lastBusy;;) {
    readMessages();
    const Time time = now();
    if (time >= nextSweep) {
      // No page outstays the idle time, though a sweep comes only four times in it.
      untilDone([&] { return pages_.evict(kEverything, time - idle_ * 3 / 4); });
      nextSweep = time + idle_ / 4;
    }
    if (owesStatistics_ && time >= nextLook) {
      // The pager's copy would keep whoever reads a daemon's first standard error waiting.
      if (sentinel_.hasProgramLeftStandardError()) reportStatistics();
      nextLook = time + kStandardErrorInterval;
    }
    if (const std::optional<Fault> fault = faults_.take(time)) {
      lastBusy = serveAndCount(*fault, time);
    } else if (!faults_.empty() || time - lastBusy < kLinger) {
      sys(SYS_sched_yield);
    } else {
      pages_.finishSealing();
      sleepUntil(
          std::min(pages_.hasAnyClear() ? nextSweep : Time::max(), owesStatistics_ ? nextLook : Time::max()));
    }
  }
}

void Pager::readMessages() {
  std::array<uffd_msg, 16> room;
  for (size_t count = room.size(); count == room.size();) {
    const std::span<uffd_msg> messages = userfault_.read(room);
    count = messages.size();
    for (const uffd_msg& message : messages) {
      const Range range{message.arg.remove.start, message.arg.remove.end};
      if (message.event == UFFD_EVENT_PAGEFAULT)
        faults_.add({pageOf(message.arg.pagefault.address), message.arg.pagefault.feat.ptid});
      if (message.event == UFFD_EVENT_REMOVE) pages_.forget(range);
      if (message.event == UFFD_EVENT_UNMAP) mappings_.noteUnmapped(range);
    }
  }
}

void Pager::settle() {
  while (userfault_.isChanging(Mailbox::bells().begin)) {
    readMessages();
    sys(SYS_sched_yield);
  }
}

template <typename Action>
void Pager::untilDone(Action&& action) {
  while (!action()) settle();
}

Time Pager::serveAndCount(const Fault& fault, Time start) {
  if (statistics_.isPeriodOver(start)) endPeriod(start);
  const uint64_t opened = pages_.counts().opened;
  serve(fault);
  const Time end = now();
  if (!Mailbox::bells().contains(fault.page))
    statistics_.noteFault(end - start, pages_.counts().opened != opened);
  return end;
}

void Pager::serve(const Fault& fault) {
  if (!Mailbox::bells().contains(fault.page)) return untilDone([&] { return pages_.serveFault(fault.page); });
  const Request* request = mailbox_.requestAt(fault.page);
  const bool freezes = request != nullptr && request->errand == Errand::FreezeForFork;
  if (request != nullptr) {
    // An event about an address must not come after an errand about its next use.
    settle();
    mailbox_.answer(runErrand(*request));
  }
  untilDone([&] { return userfault_.fill(Range::around(fault.page, 1), kSilence.data()) != -EAGAIN; });
  while (freezes && !mailbox_.awaitThaw(kThawInterval)) {
    if (hasEnded(sentinel_.line())) finish();
  }
}

long Pager::runErrand(const Request& request) {
  pages_.finishSealing();
  switch (request.errand) {
    case Errand::Shield:
      return mappings_.shield(request.range);
    case Errand::Remap:
      return mappings_.remap(request.remapping);
    case Errand::Evict:
      untilDone([&] { return pages_.evict(request.range); });
      break;
    case Errand::KeepClear:
      for (uintptr_t page = request.range.begin; page != request.range.end; page += kPageSize)
        untilDone([&] { return !mappings_.isShielded(page) || pages_.keepClear(page); });
      break;
    case Errand::SetTrait:
    case Errand::ClearTrait:
      mappings_.setTrait(request.range, request.trait, request.errand == Errand::SetTrait);
      break;
    case Errand::FreezeForFork:
      // A page that both had could be wiped by neither.
      untilDone([&] { return pages_.evict(kEverything); });
      mailbox_.failure = link_.bequeath(mailbox_.will);
      break;
    case Errand::ReportStatistics:
      reportStatistics();
      break;
  }
  return 0;
}

void Pager::endPeriod(Time time) {
  const Text warning = statistics_.endPeriod(time, pages_.counts());
  if (!warning.empty()) sentinel_.warn(warning);
  pages_.startPeriod();
}

void Pager::reportStatistics() {
  if (!std::exchange(owesStatistics_, false)) return;
  statistics_.summary(now(), pages_.counts()).report(STDERR_FILENO);
  sys(SYS_close, STDERR_FILENO);
}

void Pager::sleepUntil(Time time) {
  std::array<pollfd, 3> watched{
      {{userfault_.descriptor(), POLLIN}, {sentinel_.line(), POLLIN}, {link_.descriptors()[0], POLLIN}}};
  timespec left = timespecOf(time - now());
  sys(SYS_ppoll, watched.data(), watched.size(), time == Time::max() ? nullptr : &left);
  if (watched[1].revents != 0) finish();
  if (watched[2].revents != 0) stopProgram(Text(kVaultGone));
}

// The program has ended, or has been told to. Until it has, it waits for any page that it lacks.
void Pager::finish() {
  if (!std::exchange(isFinishing_, true)) untilDone([&] { return pages_.wipeAll(); });
  link_.closeDescriptors();
  reportStatistics();
  while (!hasEnded(sentinel_.line(), 1h)) continue;
  hasEnded(sentinel_.process(), kMaxExit);
  mappings_.forbidAll();
  sys(SYS_exit_group, 0);
  __builtin_trap();
}

}  // namespace pxc::shield
