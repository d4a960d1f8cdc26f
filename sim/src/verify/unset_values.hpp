#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "tilesim/model/ids.hpp"
#include "verify/data_flow.hpp"
#include "verify/vertex_memory.hpp"

namespace tilesim {

/// Bits that were made from something that the vertex never set.
struct Unset {
  std::uint32_t bits = 0;
  /// That thing: a `Register`, or an address in scratch, a stack or the padding beside a buffer.
  std::uint32_t source = 0;
  // The first to read it.
  const Instruction* reader = nullptr;
  ContextId context = ContextId::Supervisor;
  Cycles cycle = 0;

  bool isFromMemory() const { return source >= kMemoryBase; }
};

/// Follows what a vertex finds in its registers, accumulators, scratch and stack, which a launch
/// does not clear, and what it reads ahead of a buffer. Such a value may be moved, computed with
/// and even stored. It matters only if it decides something, or stays in a buffer.
class UnsetValues {
 public:
  /// One bundle of one context.
  struct Step {
    const Bundle& bundle;
    const DataFlow& flow;
    ContextId context;
    Cycles cycle;
    const VertexMemory& memory;
    std::span<const MemoryAccess> accesses;  // Without their data.
  };
  struct Stored {
    Unset value;
    const Instruction* store;
    const VertexMemory* memory;
  };

  /// A vertex starts on that context. One on the supervisor has all the workers too, and they keep
  /// what it sets from one launch to the next.
  void startVertex(ContextId context);
  void setAccumulators(ContextId worker);

  /// The quick way for a bundle that touches no scratch or padding. It fails if that may meet an
  /// unset value.
  bool tryToPass(ContextId id, const DataFlow& flow) {
    Context& context = contexts_[indexOf(id)];
    if ((context.holders & flow.reads).any() || !inBuffers_.empty()) return false;
    context.holders &= ~flow.writes;
    context.untouched &= ~flow.writes;
    return true;
  }
  /// Returns the values that decided an address, a branch or a CSR, until the next call.
  std::span<const Unset> follow(const Step& step);

  /// The words of buffers that now have such bits.
  const std::map<Address, Stored>& inBuffers() const { return inBuffers_; }

 private:
  struct Context {
    SlotSet holders;
    SlotSet untouched;  // Of those, the ones that are as the vertex found them.
    std::array<Unset, slot::kCount> values;
    /// The words that it has stored to. A supervisor vertex's are all in the supervisor's.
    std::map<Address, Unset> scratch;
  };

  std::map<Address, Unset>& scratchFor(const Step& step);
  void load(const Step& step, const MemoryAccess& access, Slot& next);
  void carry(const Step& step);
  void store(const Step& step, const MemoryAccess& access);

  std::array<Context, kMaxWorkers + 1> contexts_;
  std::map<Address, Stored> inBuffers_;
  std::vector<Unset> used_;
};

}  // namespace tilesim
