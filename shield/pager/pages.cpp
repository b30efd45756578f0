#include "shield/pager/pages.h"

#include "shield/pager/stop.h"
#include "vault/protocol/page_copy.h"

namespace pxc::shield {
namespace {

constexpr uint32_t kQuickRefault = 2;  // in faults
constexpr int kMaxChances = 63;

// This array is never written, so it takes no physical memory.
std::array<uint8_t, size_t{vault::kMaxPages} * kPageSize> zeroPages;

uint32_t countOf(Range range) { return static_cast<uint32_t>(range.size() / kPageSize); }

// The kernel does not report which pages are in use. But a page with a short refault distance is hot, and
// gets more passes through the window each time. A threshold of a third of the window gave Redis and SQLite
// their fewest faults.
uint8_t chancesAfter(uint8_t earlier, uint32_t refaultDistance, uint32_t window) {
  const bool isHot = refaultDistance <= std::max(kQuickRefault, window / 3);
  return static_cast<uint8_t>(isHot ? std::min(2 * earlier + 1, kMaxChances) : earlier / 2);
}

}  // namespace

void Pages::start(const Settings& settings) {
  windowSize_ = settings.window;
  evictor_.start(settings.mayMove);
  opened_ = sealed_ = 0;
  startPeriod();
}

void Pages::startPeriod() {
  workingSet_ = window_.size();
  refaults_ = 0;
  periodStart_ = ++faults_;
}

bool Pages::serveFault(uintptr_t page) {
  if (std::ranges::count(std::span(sealing_).first(sealingCount_), page) != 0) finishSealing();
  PageRecord* record = table_.find(page);
  const PageState state = record != nullptr ? record->state : PageState::Untouched;
  Range range = Range::around(page, 1);
  if (state == PageState::Clear) {
    // Another thread's fault has already brought the page in, unless the program has discarded it since.
    if (install(range, false) == -EAGAIN) return false;
    userfault_.wake(page);
    return true;
  }

  ++faults_;
  const uint32_t distance = record != nullptr ? faults_ - record->evictedAt : UINT32_MAX;
  if (record != nullptr) record->chances = chancesAfter(record->chances, distance, windowSize_);
  // Read-ahead is off for pages that evict each other, since they need the whole window.
  const uint32_t maxPages = distance <= kQuickRefault
                                ? 1
                                : std::min({readAhead_.lengthFrom(page), windowSize_ / 2, vault::kMaxPages});
  while (countOf(range) < maxPages && table_.stateOf(range.end) == state) range.end += kPageSize;
  return bringIn(range);
}

// Eviction overlaps with the vault opening the pages, and sealing overlaps with the program running on.
bool Pages::bringIn(Range range) {
  const bool isSealed = table_.stateOf(range.begin) == PageState::Sealed;
  const Time began = isSealed ? now() : Time();
  if (isSealed) submitOpening(range);
  const bool hasRoom = makeRoom(countOf(range));
  submitSealing();
  if (isSealed) awaitOpening(range, began);

  const long filled = hasRoom ? install(range, isSealed) : -EAGAIN;
  for (; opening_ != 0; --opening_) wipePage(link_.slot(VaultLink::kOpening).page(opening_ - 1));
  if (filled > 0) admit({range.begin, range.begin + filled}, isSealed);
  if (filled == -EAGAIN) return false;

  // The thread will find that the page is kept clear, or no longer mapped.
  if (filled == -ENOENT || (filled == -EEXIST && !isSealed)) {
    userfault_.wake(range.begin);
  } else {
    must(filled, "bring a page back");
  }
  return true;
}

void Pages::submitOpening(Range range) {
  vault::RingSlot& slot = link_.slot(VaultLink::kOpening);
  for (uintptr_t page = range.begin; page != range.end; page += kPageSize, ++opening_) {
    const PageRecord& record = *table_.find(page);
    slot.setLabel(opening_,
                  {{record.owner, record.version, page - record.moved}, frames_.seal(record.frame)});
    copyPage(slot.page(opening_), frames_.ciphertext(record.frame));
  }
  link_.submitPages(VaultLink::kOpening, opening_);
}

// Waking a thread takes microseconds, so the wake is sent before the page is due. If it is too early, the
// thread faults again. On an H100's host, a fault takes 28.8 us with no early wake, and 26.8, 23.7 and 22.9
// us with one at nine, eight and seven tenths of the median time.
void Pages::awaitOpening(Range range, Time began) {
  constexpr Time kStep = std::chrono::nanoseconds(50);
  const bool isTimed = countOf(range) == 1;
  if (isTimed && !link_.answersBy(VaultLink::kOpening, began + medianOpenTime_ * 7 / 10))
    userfault_.wake(range.begin);
  link_.awaitPages(VaultLink::kOpening);
  // Fixed steps track the median, which one slow answer hardly moves.
  if (isTimed) medianOpenTime_ += now() - began > medianOpenTime_ ? kStep : -kStep;
}

long Pages::install(Range range, bool isSealed) {
  const uint8_t* text = isSealed ? link_.slot(VaultLink::kOpening).page(0) : zeroPages.data();
  const long filled = userfault_.fill(range, text);
  // The read-ahead may extend past the end of the mapping.
  const bool isPastEnd = (filled == -ENOENT || filled == -EINVAL) && countOf(range) > 1;
  return isPastEnd ? userfault_.fill(Range::around(range.begin, 1), text) : filled;
}

void Pages::admit(Range range, bool isSealed) {
  const Time time = now();
  for (uintptr_t page = range.begin; page != range.end; page += kPageSize) {
    PageRecord& record = isSealed ? *table_.find(page) : table_.insert(page, {.state = PageState::Clear});
    if (isSealed) {
      frames_.release(record.frame);
      ++opened_;
    }
    const bool isRefault = isSealed && faults_ - record.evictedAt <= faults_ - periodStart_;
    ++(isRefault ? refaults_ : workingSet_);
    record.state = PageState::Clear;
    window_.add({page, time, record.chances});
  }
  readAhead_.noteBroughtIn(range);
}

void Pages::adopt(Range range) { admit(range, false); }

bool Pages::keepClear(uintptr_t page) {
  finishSealing();
  const Range range = Range::around(page, 1);
  if (table_.stateOf(page) == PageState::Sealed ? !bringIn(range) : install(range, false) == -EAGAIN)
    return false;
  forget(range);
  return true;
}

bool Pages::makeRoom(size_t count) {
  for (size_t tries = window_.size(); window_.size() + count > windowSize_ && tries != 0; --tries) {
    const WindowEntry victim = window_.takeVictim();
    const Eviction eviction = takeToSeal(victim.page);
    if (eviction == Eviction::Pinned || eviction == Eviction::Changing) window_.add(victim);
    if (eviction == Eviction::Changing) return false;
  }
  return true;
}

bool Pages::evict(Range range, Time before) {
  bool isSettled = true;
  for (WindowEntry& entry : window_.entries()) {
    if (!isSettled || !range.contains(entry.page) || entry.since >= before) continue;
    const Eviction eviction = takeToSeal(entry.page);
    isSettled = eviction != Eviction::Changing;
    if (eviction == Eviction::Taken || eviction == Eviction::Absent) entry.page = 0;
  }
  window_.removeIf([](const WindowEntry& entry) { return entry.page == 0; });
  finishSealing();
  return isSettled;
}

Eviction Pages::takeToSeal(uintptr_t page) {
  if (sealingCount_ == sealing_.size() || isSealingSubmitted_) finishSealing();
  vault::RingSlot& slot = link_.slot(VaultLink::kSealing);
  const Eviction eviction = evictor_.evict(page, slot.page(sealingCount_));
  if (eviction == Eviction::Absent) table_.erase(page);
  if (eviction != Eviction::Taken) return eviction;
  slot.setLabel(sealingCount_, {{.identity = page}});
  sealing_[sealingCount_++] = page;
  sealingSince_ = faults_;
  return eviction;
}

void Pages::submitSealing() {
  if (sealingCount_ != 0 && !std::exchange(isSealingSubmitted_, true))
    link_.submitPages(VaultLink::kSealing, sealingCount_);
}

// The vault overwrites the plaintext with the ciphertext.
void Pages::finishSealing() {
  if (sealingCount_ == 0) return;
  submitSealing();
  link_.awaitPages(VaultLink::kSealing);
  vault::RingSlot& slot = link_.slot(VaultLink::kSealing);
  for (uint32_t i = 0; i < sealingCount_; ++i) {
    const PageLabel label = slot.label(i);
    PageRecord& record = *table_.find(sealing_[i]);
    record = {
        label.binding.owner, label.binding.version, 0, frames_.put(slot.page(i), label.seal), sealingSince_,
        record.chances,      PageState::Sealed};
  }
  sealed_ += std::exchange(sealingCount_, 0);
  isSealingSubmitted_ = false;
}

void Pages::forget(Range range) {
  finishSealing();
  size_t released = 0;
  bool wasAnyClear = false;
  table_.eraseEach(range, [&](uintptr_t /*page*/, const PageRecord& record) {
    if (record.state == PageState::Clear) {
      wasAnyClear = true;
    } else {
      frames_.release(record.frame);
      ++released;
    }
  });
  frames_.discardReleased(released);
  if (wasAnyClear) window_.removeIf([&](const WindowEntry& entry) { return range.contains(entry.page); });
}

bool Pages::hasStrayPage(Range range) const {
  std::array<uint8_t, 512> isPresent{};
  while ((range.begin = table_.firstIn(range)) != range.end) {
    const size_t count = std::min(range.size() / kPageSize, isPresent.size());
    must(sys(SYS_mincore, range.begin, count * kPageSize, isPresent.data()), "see which pages are present");
    for (size_t i = 0; i < count; ++i, range.begin += kPageSize) {
      if (isPresent[i] % 2 != 0 && table_.stateOf(range.begin) == PageState::Sealed) return true;
    }
  }
  return false;
}

void Pages::rename(Range from, uintptr_t to) {
  const uintptr_t distance = to - from.begin;
  table_.eraseEach(from, [&](uintptr_t page, const PageRecord& record) {
    table_.insert(page + distance, record).moved += distance;
  });
  for (WindowEntry& entry : window_.entries()) {
    if (from.contains(entry.page)) entry.page += distance;
  }
}

bool Pages::wipeAll() {
  for (uint32_t i = 0; i < opening_; ++i) wipePage(link_.slot(VaultLink::kOpening).page(i));
  for (uint32_t i = 0; i < sealingCount_; ++i) wipePage(link_.slot(VaultLink::kSealing).page(i));
  window_.removeIf([&](const WindowEntry& entry) {
    return entry.page == 0 || evictor_.evict(entry.page, nullptr) != Eviction::Changing;
  });
  return window_.size() == 0;
}

}  // namespace pxc::shield
