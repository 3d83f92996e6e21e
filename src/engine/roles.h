#ifndef PURGEFOLD_ENGINE_ROLES_H
#define PURGEFOLD_ENGINE_ROLES_H

#include <array>

#include "pipeline.h"

namespace purgefold {

enum class Role : std::uint8_t { kTrain, kTest, kPurged, kEmbargoed, kUnused, kLeaking };

inline constexpr std::array kRoleNames{"train", "test", "purged", "embargoed", "unused", "leaking"};

// Neighbouring bars in which `count` rows have one role.
struct RoleRange {
  Role role = Role::kUnused;
  Row first = 0;
  Row last = 0;
  Row count = 0;
};

// Plain runs. The last two need not leave out the rows that are in use.
struct RoleSets {
  RunSet train;
  RunSet test;
  RunSet leaking;
  RunSet purged;
  RunSet embargoed;
};

// Ranges in time order. Those of one role are joined across gaps shorter than `resolution`, a
// share of the whole timeline, so that a picture of any fold has a bounded size.
std::vector<RoleRange> role_ranges(const Timeline& timeline, const RoleSets& sets,
                                   double resolution);

}  // namespace purgefold

#endif
