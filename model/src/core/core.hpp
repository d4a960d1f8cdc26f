#pragma once

#include <functional>

#include "core/lane.hpp"

namespace tilesim {

using IssueListener = std::function<void(const IssueEvent&)>;

/// One tile with a control of its own, through one compute phase, a cycle at a time.
class Core {
 public:
  /// The listener may be null.
  Core(const Lane& lane, const Code& code, Address entry, ComputeRecord& record,
       const IssueListener* listener = nullptr)
      : lane_(lane), record_(&record), listener_(listener), control_(code, entry, record.tally) {
    if (!lane.recordsWorkers) control_.skipSlotCounts();
  }
  /// Goes on from where another core's control was.
  Core(const Lane& lane, const Control& control, bool isRunning, ComputeRecord& record)
      : lane_(lane), running_(isRunning), record_(&record), listener_(nullptr), control_(control) {
    control_.countIn(record.tally);
  }

  TileId tile() const { return lane_.tile(); }
  bool isRunning() const { return running_; }
  [[gnu::always_inline]] std::optional<ContextId> issuer() const { return control_.issuer(); }
  unsigned position() const { return control_.position(); }
  Address pc(ContextId context) const { return control_.pc(context); }
  Control& control() { return control_; }
  const Control& control() const { return control_; }

  // Each of these takes one cycle.
  void idle() { control_.idle(); }
  Effects issue(ContextId issuer);
  Effects issue(ContextId issuer, Datapath& datapath);
  void tick() {
    if (const std::optional<ContextId> context = issuer()) {
      issue(*context);
    } else {
      idle();
    }
  }

  /// Takes all the cycles up to and with the next issue.
  void issueNext() { issue(control_.nextIssuer()); }

 private:
  void tellObservers(ContextId issuer, const Bundle& bundle, const Effects& effects) const;

  Lane lane_;
  bool running_ = true;
  ComputeRecord* record_;
  const IssueListener* listener_;
  Control control_;
};

}  // namespace tilesim
