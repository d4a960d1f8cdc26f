#pragma once

#include "core/lane.hpp"

namespace tilesim {

/// The lower CSRs and the launch machinery, as one context of one tile sees them.
class Services final : public TileServices {
 public:
  Services(const Lane& lane, const Control& control, ContextId context)
      : lane_(lane), control_(control), context_(context) {}

  std::optional<std::uint32_t> readCsr(unsigned index) override;
  Fault writeCsr(unsigned index, std::uint32_t value) override;
  void prepareWorker(Address vertexBase) override;
  Fault prepareAllWorkers(Address vertexBase, std::uint32_t stride) override;
  void recordExit(bool status) override;

 private:
  std::optional<std::uint32_t> readWorkerCsr(unsigned index) const;
  std::optional<std::uint32_t> readSupervisorCsr(unsigned index) const;
  void writeControl(std::uint32_t value) const;
  std::optional<ContextId> ownerOfBase(unsigned index) const;
  void prepare(ContextId worker, Address vertexBase) const;

  unsigned workers() const { return control_.code().target().workers; }
  StridedWords registersOf(ContextId context) const {
    return lane_.group->context(context).registers(lane_.index);
  }
  std::uint32_t& shared(TileRegister r) const {
    return lane_.group->shared.registers(lane_.index)[indexOf(r)];
  }

  const Lane& lane_;
  const Control& control_;
  ContextId context_;
};

}  // namespace tilesim
