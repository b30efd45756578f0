#include "shield/pager/mailbox.h"

#include "shield/pager/stop.h"

namespace pxc::shield {

Range Mailbox::bells() { return Range::around(startOf(District::Bells), uintptr_t{32} * kPageSize); }

void Mailbox::start(const Userfault& userfault) {
  if (lastBell_ == 0) extend(District::Bells, 0, bells().size());
  lastBell_ = bells().begin;
  isFrozen_ = 0;
  discard(bells());
  must(userfault.watch(bells()), "register memory with userfaultfd");
}

uintptr_t Mailbox::nextBell() {
  lastBell_ += kPageSize;
  if (lastBell_ != bells().end) return lastBell_;
  discard(bells());
  return lastBell_ = bells().begin;
}

long Mailbox::ask(const Request& request) {
  request_ = request;
  if (request.errand == Errand::FreezeForFork) isFrozen_ = 1;
  // A bell is mute if something else has touched it, such as a debugger.
  do {
    const uintptr_t bell = nextBell();
    ringing_ = bell;
    [[maybe_unused]] const char sound = *pointerAt<volatile char>(bell);
  } while (ringing_ != 0);
  return result_;
}

void Mailbox::answer(long result) {
  result_ = result;
  ringing_ = 0;
}

void Mailbox::thaw() {
  isFrozen_ = 0;
  wakeOne(&isFrozen_);
}

bool Mailbox::awaitThaw(Time most) const {
  sleepWhile(&isFrozen_, 1, most);
  return isFrozen_ == 0;
}

}  // namespace pxc::shield
