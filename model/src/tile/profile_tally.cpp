#include "tile/profile_tally.hpp"

#include <map>

namespace tilesim {

void ProfileTally::add(const ProfileTally& other) {
  for (std::size_t i = 0; i < other.bundles_.size(); ++i) {
    charge(i, other.bundles_[i].issues, other.bundles_[i].cycles);
  }
  units += other.units;
}

Profile ProfileTally::byLine(const Code& code) const {
  std::map<std::pair<std::string_view, std::uint32_t>, ProfiledLine> lines;
  for (std::size_t i = 0; i < bundles_.size(); ++i) {
    if (bundles_[i].issues == 0) continue;
    const Bundle& bundle = *code.all()[i].bundle;
    const auto [fileIndex, number] = bundle.first().location;
    const std::string& file = code.program().files.at(fileIndex);
    ProfiledLine& line = lines[{file, number}];
    if (line.issues == 0) line = {file, number, disassemble(bundle)};
    line.issues += bundles_[i].issues;
    line.tileCycles += bundles_[i].cycles;
  }
  Profile profile{.units = units};
  for (auto& entry : lines) profile.lines.push_back(std::move(entry.second));
  return profile;
}

}  // namespace tilesim
