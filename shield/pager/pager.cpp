#include "shield/pager/pager.h"

#include <poll.h>
#include <unistd.h>

#include "shield/pager/filters.h"
#include "shield/pager/tasks.h"

namespace pxc::shield {
namespace {

using namespace std::chrono_literals;

// The pager spins this long after a fault, since waking from sleep would dominate the cost of the next.
constexpr Time kSpinTime = 200us;
constexpr Time kThawInterval = 20ms;
constexpr Time kStandardErrorInterval = 100ms;
// The wait for the program to exit is bounded, since after an exec the process lives on. Its other threads
// have ended by then.
constexpr Time kMaxExit = 100ms;

constinit Pager thePager;
alignas(kPageSize) const std::array<uint8_t, kPageSize> kZeroPage{};

}  // namespace

Pager& pager() { return thePager; }

void Pager::prepare(const Settings& settings, const VaultLink& link) {
  link_ = link;
  idle_ = std::chrono::milliseconds(settings.idleMilliseconds);
  userfault_.open();
  userfault_.tieToAddressSpace();
  pages_.start(settings);
  mailbox_.start(userfault_);
  faults_.clear();
  statistics_.start(settings, now());
  isSummaryPending_ = settings.printsStatistics;
}

void Pager::launch() {
  sentinel_.start();
  link_.watchProgram(sentinel_.socket());
  startDetachedProcess([] { thePager.run(); });
  link_.closeDescriptors();
  for (const int descriptor : {userfault_.descriptor(), sentinel_.socket(), sentinel_.process()})
    sys(SYS_close, descriptor);
}

void Pager::detach() {
  setStopper([](ExitStatus status, const Text& reason) {
    thePager.sentinel_.requestStop(status, reason);
    thePager.finish();
  });
  const auto [socket, doorbell] = link_.descriptors();
  isSummaryPending_ = isSummaryPending_ && sentinel_.hasFirstStandardError();
  std::array kept = {
      userfault_.descriptor(), sentinel_.socket(), sentinel_.process(), socket, doorbell, STDERR_FILENO};
  // Leave the terminal's process group, and hold no working directory that might be unmounted.
  sys(SYS_setpgid, 0, 0);
  sys(SYS_chdir, "/");
  isolateTask(std::span(kept).first(kept.size() - (isSummaryPending_ ? 0 : 1)), "pxc-pager");
  confinePager();
  reportStarted();
}

void Pager::run() {
  detach();
  for (Time lastBusy = now(), nextSweep = lastBusy, nextCheck = lastBusy;;) {
    readMessages();
    const Time time = now();
    if (time >= nextSweep) {
      // Sweeps run four times in the idle time, so they evict early enough that no page outstays it.
      untilDone([&] { return pages_.evict(kEverything, time - idle_ * 3 / 4); });
      nextSweep = time + idle_ / 4;
    }
    if (isSummaryPending_ && time >= nextCheck) {
      // If the program daemonises, the pager's copy of standard error would keep its reader waiting.
      if (sentinel_.hasProgramLeftStandardError()) reportStatistics();
      nextCheck = time + kStandardErrorInterval;
    }
    if (const std::optional<Fault> fault = faults_.take(time)) {
      lastBusy = serveAndCount(*fault, time);
    } else if (!faults_.empty() || time - lastBusy < kSpinTime) {
      sys(SYS_sched_yield);
    } else {
      pages_.finishSealing();
      sleepUntil(std::min(pages_.hasAnyClear() ? nextSweep : Time::max(),
                          isSummaryPending_ ? nextCheck : Time::max()));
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
  while (userfault_.isChanging(Mailbox::triggerPages().begin)) {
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
  if (!Mailbox::triggerPages().contains(fault.page))
    statistics_.noteFault(end - start, pages_.counts().opened != opened);
  return end;
}

void Pager::serve(const Fault& fault) {
  if (!Mailbox::triggerPages().contains(fault.page))
    return untilDone([&] { return pages_.serveFault(fault.page); });
  const Request* request = mailbox_.requestAt(fault.page);
  const bool freezes = request != nullptr && request->command == Command::FreezeForFork;
  if (request != nullptr) {
    // Drain pending events first, so that none about an address arrives after a command about its next use.
    settle();
    mailbox_.answer(runCommand(*request));
  }
  untilDone([&] { return userfault_.fill(Range::around(fault.page, 1), kZeroPage.data()) != -EAGAIN; });
  while (freezes && !mailbox_.awaitThaw(kThawInterval)) {
    if (hasEnded(sentinel_.socket())) finish();
  }
}

long Pager::runCommand(const Request& request) {
  pages_.finishSealing();
  switch (request.command) {
    case Command::Shield:
      return mappings_.shield(request.range);
    case Command::Remap:
      return mappings_.remap(request.remapping);
    case Command::Evict:
      untilDone([&] { return pages_.evict(request.range); });
      break;
    case Command::KeepClear:
      for (uintptr_t page = request.range.begin; page != request.range.end; page += kPageSize)
        untilDone([&] { return !mappings_.isShielded(page) || pages_.keepClear(page); });
      break;
    case Command::SetForkFlag:
    case Command::ClearForkFlag:
      mappings_.setForkFlag(request.range, request.forkFlag, request.command == Command::SetForkFlag);
      break;
    case Command::FreezeForFork:
      // Neither process could wipe a page that both shared copy-on-write.
      untilDone([&] { return pages_.evict(kEverything); });
      mailbox_.failure = link_.requestForkToken(mailbox_.forkToken);
      break;
    case Command::ReportStatistics:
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
  if (!std::exchange(isSummaryPending_, false)) return;
  statistics_.summary(now(), pages_.counts()).report(STDERR_FILENO);
  sys(SYS_close, STDERR_FILENO);
}

void Pager::sleepUntil(Time time) {
  std::array<pollfd, 3> watched{
      {{userfault_.descriptor(), POLLIN}, {sentinel_.socket(), POLLIN}, {link_.descriptors()[0], POLLIN}}};
  timespec left = timespecOf(time - now());
  sys(SYS_ppoll, watched.data(), watched.size(), time == Time::max() ? nullptr : &left);
  if (watched[1].revents != 0) finish();
  if (watched[2].revents != 0) stopProgram(Text(kVaultGone));
}

// Runs once the program has exited, or has been told to. Until it exits, it blocks on any missing page.
void Pager::finish() {
  if (!std::exchange(isFinishing_, true)) untilDone([&] { return pages_.wipeAll(); });
  link_.closeDescriptors();
  reportStatistics();
  while (!hasEnded(sentinel_.socket(), 1h)) continue;
  hasEnded(sentinel_.process(), kMaxExit);
  mappings_.makeInaccessible();
  sys(SYS_exit_group, 0);
  __builtin_trap();
}

}  // namespace pxc::shield
