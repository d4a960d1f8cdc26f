#pragma once

#include "tilesim/isa/execute.hpp"
#include "tilesim/model/matrix_unit.hpp"
#include "tilesim/model/observer.hpp"
#include "tilesim/model/prng.hpp"
#include "tilesim/model/rmask_unit.hpp"
#include "tilesim/model/rounding_unit.hpp"

namespace tilesim {

class Control;

/// A hardware context of a `Tile`: the supervisor, or a worker. It has no process of its own, since
/// the tile gives it its turns.
class Context : public sc_core::sc_module {
 public:
  ContextId id() const { return id_; }

  Probe<std::uint32_t> activity{"activity"};  // A `ContextActivity`.
  Probe<Address> pc{"pc"};                    // Of its next bundle.
  /// Indexed by `Register`. They follow each of the context's issues, and each launch.
  Probe<ProbeArray<std::uint32_t, reg::kCount>> registers{"registers"};

 protected:
  Context(const sc_core::sc_module_name& name, ContextId id) : sc_module(name), id_(id) {}

 private:
  friend class Tile;

  void showPlace(const Control& control, bool tileIsRunning);
  void showRegisters(TileView tile);

  ContextId id_;
};

/// The context that launches workers and waits at barriers. It has no aux pipe, and so no ports.
class Supervisor final : public Context {
 public:
  explicit Supervisor(const sc_core::sc_module_name& name) : Context(name, ContextId::Supervisor) {}
};

/// A worker context. Its instructions reach the units through its ports.
class Worker final : public Context, private Datapath {
  // What the ports are bound to is kept here too, since going through a port would miss the cache.
  ContextId worker_;
  PrngInterface* prng_ = nullptr;
  RmaskInterface* rmask_ = nullptr;
  RoundingInterface* rounding_ = nullptr;

 public:
  Worker(const sc_core::sc_module_name& name, ContextId id) : Context(name, id), worker_(id) {}

  sc_core::sc_port<PrngInterface> prng{"prng"};
  sc_core::sc_port<RmaskInterface> rmask{"rmask"};
  sc_core::sc_port<RoundingInterface> rounding{"rounding"};
  sc_core::sc_port<MatrixInterface> matrix{"matrix"};

 private:
  friend class Tile;

  void end_of_elaboration() override;

  Draw draw() override { return prng_->draw(worker_); }
  GeneratorState generator() const override { return prng_->state(worker_); }
  void setGenerator(GeneratorState state) override { prng_->setState(worker_, state); }
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return rmask_->mask(request, bits);
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return rounding_->round(request, bits);
  }
  MatrixResult multiply(const MatrixRequest& request) override { return matrix->multiply(request); }
};

/// The registers come under their names: m0, a0, aacc0, FP_STS and so on.
void sc_trace(sc_core::sc_trace_file* file, const Context& context, const std::string& name);

}  // namespace tilesim
