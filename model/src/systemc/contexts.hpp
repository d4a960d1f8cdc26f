#pragma once

#include "core/core.hpp"
#include "tilesim/model/matrix_unit.hpp"
#include "tilesim/model/prng.hpp"
#include "tilesim/model/rmask_unit.hpp"
#include "tilesim/model/rounding_unit.hpp"

namespace tilesim {

/// The context that launches workers and waits at barriers. It has no aux pipe, and so no ports.
class Supervisor final : public sc_core::sc_module, public Probed {
 public:
  explicit Supervisor(const sc_core::sc_module_name& name) : sc_module(name) {}

  void issue(Core& core) {
    if (isProbing()) pc = core.pc(ContextId::Supervisor);
    core.issue(ContextId::Supervisor);
  }

  Probe<Address> pc{"pc"};
};

/// A worker context. Its instructions reach the tile's units through its ports.
class Worker final : public sc_core::sc_module, public Datapath, public Probed {
  ContextId id_;
  // What the ports are bound to. Each port is a cache line or two away.
  PrngInterface* prng_ = nullptr;
  RmaskInterface* rmask_ = nullptr;
  RoundingInterface* rounding_ = nullptr;

 public:
  Worker(const sc_core::sc_module_name& name, ContextId id) : sc_module(name), id_(id) {}

  void issue(Core& core) {
    if (isProbing()) pc = core.pc(id_);
    core.issue(id_, *this);
  }

  Probe<Address> pc{"pc"};
  sc_core::sc_port<PrngInterface> prng{"prng"};
  sc_core::sc_port<RmaskInterface> rmask{"rmask"};
  sc_core::sc_port<RoundingInterface> rounding{"rounding"};
  sc_core::sc_port<MatrixInterface> matrix{"matrix"};

 private:
  void end_of_elaboration() override {
    prng_ = prng[0];
    rmask_ = rmask[0];
    rounding_ = rounding[0];
  }

  Draw draw() override { return prng_->draw(id_); }
  GeneratorState generator() const override { return prng_->state(id_); }
  void setGenerator(GeneratorState state) override { prng_->setState(id_, state); }
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return rmask_->mask(request, bits);
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return rounding_->round(request, bits);
  }
  MatrixResult multiply(const MatrixRequest& request) override { return matrix->multiply(request); }
};

}  // namespace tilesim
