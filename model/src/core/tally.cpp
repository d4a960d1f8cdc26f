#include "core/tally.hpp"

#include <map>

#include "core/unit_counts.hpp"

namespace tilesim {

Tally& Tally::operator+=(const Tally& other) {
  usage_ |= other.usage_;
  bundles_ += other.bundles_;
  instructions_ += other.instructions_;
  supervisorBundles_ += other.supervisorBundles_;
  supervisorStalls_ += other.supervisorStalls_;
  multiSlotWaits_ += other.multiSlotWaits_;
  branchPenalties_ += other.branchPenalties_;
  generatorWaits_ += other.generatorWaits_;
  idleTurns_ += other.idleTurns_;
  for (std::size_t i = other.charges_.size(); i-- > 0;) {
    charge(i, other.charges_[i].issues, other.charges_[i].cycles);
  }
  units_ += other.units_;
  matrix_ += other.matrix_;
  return *this;
}

Accounts Tally::accounts() const {
  Accounts result;
  result[Cause::DualIssue] = instructions_ - bundles_;
  result[Cause::Issue] = bundles_ - supervisorBundles_ - result[Cause::DualIssue];
  result[Cause::MultiSlotWait] = multiSlotWaits_;
  result[Cause::BranchPenalty] = branchPenalties_;
  result[Cause::GeneratorWait] = generatorWaits_;
  result[Cause::Supervisor] = supervisorBundles_ + supervisorStalls_;
  result[Cause::IdleWorker] = idleTurns_;
  return result;
}

Profile Tally::profile(const Code& code) const {
  std::map<std::pair<std::string_view, std::uint32_t>, ProfiledLine> lines;
  for (std::size_t i = 0; i < charges_.size(); ++i) {
    if (charges_[i].issues == 0) continue;
    const Bundle& bundle = *code.all()[i].bundle;
    const auto [fileIndex, number] = bundle.first().location;
    const std::string& file = code.program().files.at(fileIndex);
    ProfiledLine& line = lines[{file, number}];
    if (line.issues == 0) line = {file, number, disassemble(bundle)};
    line.issues += charges_[i].issues;
    line.tileCycles += charges_[i].cycles;
  }
  Profile profile{.units = units_};
  profile.units.bitsMade = units_.draws * bitsInDraw(code.target().units.generator);
  profile.units.matrix = matrix_;
  for (auto& entry : lines) profile.lines.push_back(std::move(entry.second));
  return profile;
}

}  // namespace tilesim
